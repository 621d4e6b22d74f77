"""Local files appear whole or not at all."""

import errno
import os

import pytest

from pagebeam.storage.files import Storage

storage = Storage()


@pytest.fixture
def part(tmp_path, monkeypatch):
    """A finished file that seems to be on another disk."""
    path, replace = tmp_path / "part", os.replace
    path.write_bytes(b"rows")

    def across(old, new):
        if old == str(path):
            raise OSError(errno.EXDEV, "another disk")
        replace(old, new)

    monkeypatch.setattr(os, "replace", across)
    return str(path)


def test_a_file_is_moved_from_another_disk(part, tmp_path):
    storage.put_file(part, target := str(tmp_path / "out/pages/a"))
    assert [entry.path for entry in storage.list_files(str(tmp_path))] == [target]
    assert storage.read_bytes(target) == b"rows"


def test_a_full_disk_leaves_no_half_file(part, tmp_path, monkeypatch):
    def copy_half(_, draft):
        with open(draft, "wb") as file:
            file.write(b"ro")
        raise OSError(errno.ENOSPC, "no space")

    monkeypatch.setattr("shutil.copyfile", copy_half)
    with pytest.raises(OSError, match="no space"):
        storage.put_file(part, str(tmp_path / "out/a"))
    assert storage.list_files(str(tmp_path / "out")) == []
