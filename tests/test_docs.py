import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import run

from handful.media.demo_take import write_demo_take

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    page.name: code
    for page in PAGES
    if (code := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_python_examples_run(page, demo, tmp_path, monkeypatch):
    for folder in demo:
        shutil.copytree(folder, tmp_path / folder.name)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(EXAMPLES[page]), names)
    assert names.keys() & {"kit", "beat"} or names["loss"].isfinite()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_commands_run(demo, tmp_path):
    for folder in demo:
        shutil.copytree(folder, tmp_path / folder.name)
    write_demo_take(demo[1], tmp_path / "take.wav")
    lines = re.findall(r"^handful .*", (ROOT / "README.md").read_text("utf-8"), re.M)
    for line in lines:
        run(*shlex.split(line, comments=True)[1:], cwd=tmp_path)
    assert len(lines) > 5
    assert {"beat.wav", "take.mid", "sorted"} < {path.name for path in tmp_path.iterdir()}
