"""Outputs on a full disk, after a kill, and at paths that cannot be written."""

import errno
import subprocess
import sys

import pytest

from whichone.errors import InputError
from whichone.files import atomic, refuse_existing

WRITER = """
import sys
from pathlib import Path
from whichone.cli import main
from whichone.files import atomic

def write():
    with atomic(Path(sys.argv[1])) as draft:
        draft.write_text("large")
        print("writing", flush=True)
        sys.stdin.readline()

main.app = write
main.main()
"""


def writer(path):
    """Another process, halfway through writing `path`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", WRITER, path], text=True, **pipes)
    assert process.stdout.readline() == "writing\n"
    return process


def write(path, text="mine"):
    with atomic(path) as draft:
        draft.write_text(text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_next_write_removes_a_killed_draft_and_spares_a_live_one(tmp_path):
    (tmp_path / ".notes").mkdir()
    with writer(tmp_path / "live") as live:
        with writer(tmp_path / "killed") as killed:
            killed.kill()
        write(tmp_path / "next")
        live.communicate("\n")
    assert names(tmp_path) == [".notes", "live", "next"]
    assert (tmp_path / "live").read_text() == "large"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_plain_kill_leaves_no_draft(tmp_path):
    with writer(tmp_path / "out") as process:
        process.terminate()
        assert process.wait() == 143
    assert names(tmp_path) == []


def test_a_full_disk_names_the_output_and_keeps_the_old_one(tmp_path):
    write(tmp_path / "out")
    with pytest.raises(OSError) as caught, atomic(tmp_path / "out", overwrite=True):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path / "out")
    assert names(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "mine"


def test_an_input_that_fails_during_a_write_keeps_its_own_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), atomic(tmp_path / "out"):
        (tmp_path / "absent").read_text()


def test_a_file_that_appears_during_a_write_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="already exists"), atomic(tmp_path / "out") as draft:
        draft.write_text("late")
        write(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "mine"


def test_checking_an_output_finds_a_bad_parent_and_makes_nothing(tmp_path):
    write(tmp_path / "file")
    with pytest.raises(InputError, match="file is not a folder"):
        refuse_existing(tmp_path / "file/deep/out")
    refuse_existing(tmp_path / "new/deep/out")
    assert names(tmp_path) == ["file"]
