import sys
from typing import NamedTuple

import pytest

from whichone.cli.main import main


class Outcome(NamedTuple):
    failed: bool
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["whichone", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Outcome(bool(code), out, err + (code if isinstance(code, str) else ""))

    return run
