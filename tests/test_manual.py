"""The manual's commands and Python run as shown, and its links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import statwright as sw
from scripts.games_page import page as games_page
from statwright.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages write files as they go, and tests beside their subjects run them.
RUN_ELSEWHERE = {"designers.md", "rulesets.md"}


def pages_with(marker):
    found = [p for p in PAGES if marker in p.read_text("utf-8") and p.name not in RUN_ELSEWHERE]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pages_with("```console")
def test_commands_run_in_order_and_print_what_is_shown(page, capsys):
    if page.name == "README.md":
        # It plays on from the demo.
        with sw.Campaign() as campaign:
            campaign.add_samples()
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for entry in block.split("$ ")[1:]:
            command, _, shown = entry.partition("\n")
            status = main(shlex.split(command)[1:])
            printed = capsys.readouterr()
            assert status == 0, (command, printed.err)
            for part in shown.split("…\n"):
                assert part in printed.out, command


@pages_with(">>> ")
def test_python_runs_as_shown(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{file}#{anchor}"


def test_the_page_of_games_is_current():
    """To renew it: python scripts/games_page.py > docs/games.md"""
    assert (ROOT / "docs" / "games.md").read_text("utf-8") == games_page()
