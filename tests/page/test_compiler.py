"""Compiled and uncompiled kernels give the same pages, and nobody waits for a compiler that they do not need."""

import os
import random
import subprocess
import sys

import pytest

import pagebeam
from pagebeam.page.kernels.rows import Rows, buffer
from pagebeam.page.scan.blocks import write_blocks
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Block
from tests.page.soup import make_soup, uncompiled

EXTRAS = ["text", "markdown", "blocks", "images"]


@pytest.fixture(scope="module", autouse=True)
def compiled():
    pagebeam.compile_ahead()


def python(program, **environment):
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("options", [{}, {"keep": ".keep", "drop": ".drop"}, {"media_type": "text/plain"}], ids=str)
def test_compiled_and_uncompiled_results_are_equal(options):
    generator = random.Random(1)
    for body in [pagebeam.fixtures.article_html(), *(make_soup(generator, most=150) for _ in range(100))]:
        page = pagebeam.parse_page(body, "https://example.org/a", extras=EXTRAS, **options)
        with uncompiled():
            assert page == pagebeam.parse_page(body, "https://example.org/a", extras=EXTRAS, **options)


def test_a_compiled_kernel_checks_its_bounds():
    scan = Scan(b"<body>Tides rise and fall.</body>")
    with pytest.raises(IndexError):
        write_blocks(scan.markup, scan.elements, scan.tokens, scan.attributes, buffer(5), Rows(Block, 1))


def test_a_few_pages_do_not_import_numba():
    program = "import sys, pagebeam\nfor _ in range(5): pagebeam.parse_page(pagebeam.fixtures.article_html())\n"
    assert python(program + "print('numba' in sys.modules)") == "False"


def test_enough_work_loads_what_an_earlier_process_compiled():
    program = """
import contextlib, pagebeam
from pagebeam.page import compiler
waits = []
compiler.while_compiling = lambda is_new: contextlib.nullcontext(waits.append(is_new))
pagebeam.parse_page("<p>" + "tide " * 500_000)
print(bool(compiler.COMPILED), any(waits))
"""
    assert python(program) == "True False"


COMPILE_ONE_KERNEL = """
import pagebeam.page.parser
from pagebeam.page.kernels import machine_code, registry
registry.KERNELS[:] = [kernel for kernel in registry.KERNELS if kernel.function.__name__ == "follow_selectors"]
was_cached = machine_code.is_cached()
machine_code.compile_kernels()
print(was_cached, len(registry.COMPILED))
"""


def test_the_cache_is_where_the_user_says(tmp_path):
    assert [python(COMPILE_ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)] == ["False 1", "True 1"]
    assert len(list(tmp_path.rglob("*.nbi"))) == 1


def test_compiling_needs_no_writable_folder():
    # The tests may run as root, who can write anywhere, so numba's own probe is made to fail.
    read_only = "import tempfile\ndef refuse(*_, **__): raise PermissionError\ntempfile.TemporaryFile = refuse\n"
    assert python(read_only + COMPILE_ONE_KERNEL) == "False 1"
