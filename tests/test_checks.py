"""The whole job on untidy files, our own and other projects', against the values that each must give."""

import subprocess
import sys

import pytest

CASES = [f"cases/{name}" for name in ("pages", "archives", "mail", "replies", "fidelity")]
FORMATS = [f"formats/{name}" for name in ("warc", "mail", "outlook")]


@pytest.mark.parametrize("folder", CASES + FORMATS)
def test_every_input_gives_its_expected_rows(shared, folder):
    check = subprocess.run([sys.executable, shared / "tools/check.py", shared / folder], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr
