"""The examples in the README and docs/ run, and print what the pages say.

A block with a title is written to that file, a `python` block is run, and so is each `$` line of a `console`
block, whose other lines must occur in the output. There, `...` stands for anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import DOMAINS, needs_prolog

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SLOW_PAGES = {
    "agent",
    "agent-curriculum",
    "api",
    "apply",
    "batch",
    "bias",
    "build-files",
    "dataframes",
    "decomposition",
    "domains",
    "export",
    "export-sql",
    "fill",
    "library",
    "lists",
    "pipelines",
    "play",
    "relation-metarules",
    "relation-prediction",
    "relation-tables",
    "tutorial",
    "values",
}
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)


def list_examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("console", "python")]


def make_page_parameter(page):
    marks = [needs_prolog] if "$ swipl" in page.read_text("utf-8") else []
    return pytest.param(page, id=page.name, marks=[*marks, pytest.mark.slow] if page.stem in SLOW_PAGES else marks)


@pytest.mark.parametrize("page", [make_page_parameter(page) for page in PAGES if list_examples(page)])
def test_examples_run(page, tmp_path, strings_library):
    shutil.copytree(DOMAINS, tmp_path / "domains")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run_command(*command):
        process = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", timeout=240)
        assert process.returncode == 0, f"{command[-1]}\n{process.stdout}{process.stderr}"
        return process.stdout + process.stderr

    for language, title, text in list_examples(page):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "python":
            run_command(sys.executable, "-c", text)
        else:
            for session in re.split(r"^\$ ", text, flags=re.M)[1:]:
                command, *lines = session.splitlines()
                output = run_command("bash", "-c", command)
                for line in lines:
                    assert re.search(".*".join(map(re.escape, line.split("..."))), output), f"{line}\n{output}"


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_name_an_existing_file_and_heading(page):
    broken_links = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(f"{path}#{anchor}")
    assert broken_links == []
