import pytest

from whichone.models import fast


@pytest.fixture(params=["fast", "plain"])
def either_form(request, monkeypatch):
    monkeypatch.setenv(fast.SWITCH, "1" if request.param == "plain" else "0")
