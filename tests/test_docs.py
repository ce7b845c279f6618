import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAMS = {page.name: "\n".join(EXAMPLE.findall(page.read_text("utf-8"))) for page in PAGES}
# Programs written from the docs of 0.1.0 must keep working.
RELEASED = sorted((ROOT / "tests" / "released" / "examples").iterdir())
PROGRAMS |= {f"0.1.0 {file.stem}": file.read_text("utf-8") for file in RELEASED}


@pytest.mark.parametrize("name", [name for name, program in PROGRAMS.items() if program])
def test_the_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda question: "no")
    exec(compile(PROGRAMS[name], name, "exec"), {})


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            titles = (
                re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                if anchor and target.exists()
                else []
            )
            anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
