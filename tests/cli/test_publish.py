import gzip
import json
import re
import sys
import tomllib
from html import unescape
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

import statwright as sw
from statwright.publishing import downloads

pytestmark = pytest.mark.npm

# The command line and the server, which a browser does without.
NOT_IN_A_BROWSER = {
    "click",
    "ifaddr",
    "platformdirs",
    "rich",
    "segno",
    "uvicorn",
    "wasmtime",
}


def unpacked(path):
    return ZipFile(BytesIO(gzip.decompress(path.read_bytes())))


def described(folder):
    page = Path(folder, "index.html").read_text(encoding="utf-8")
    return json.loads(unescape(re.search('data-site="(.*?)"', page)[1]))


def test_a_site_has_the_game_and_those_named_and_nothing_else_of_the_campaign(cli):
    cli("rules new mine.toml")
    for line in (
        "new mine.toml Ada",
        "new mine Villain",
        "new bean-me Bo",
        "do Bo damage amount=1",
    ):
        cli(line)
    Path("mine.toml").write_text(f"{Path('mine.toml').read_text()}\n# The second draft.\n")
    done = cli.json("publish mine.toml --out site --with Ada --with Bo")
    assert done["characters"] == ["Ada", "Bo"]

    assert "<title>" in Path("site/rulebook.html").read_text(encoding="utf-8")
    path = Path("site", described("site")["start"])
    assert b"Villain" not in path.read_bytes()
    with sw.Campaign(path) as start:
        assert "The second draft." in start["Ada"].game.ruleset.text
        assert start["Bo"]["hp"] == start["Bo"]["hp.max"]


def test_a_site_is_small_has_its_licenses_and_names_no_path_of_this_machine(cli):
    cli("publish --out site")
    site = described("site")
    later = {f"{site['python']}/{module}.pack" for module in downloads.ON_IMPORT}
    # Nor does the first page fetch the licenses, or the editor's library.
    later |= {path for path in site["sizes"] if path.endswith(".txt") or "/vendor/" in path}
    first = [Path("site", path).read_bytes() for path in site["sizes"].keys() - later]
    assert sum(len(gzip.compress(each, 6)) for each in first if each) < 16_000_000

    licenses = Path("site/LICENSES.txt").read_text(encoding="utf-8")
    sections = dict(
        re.findall(r"^={78}\n(\S+).*?\n={78}\n(.*?)(?=^={78}\n|\Z)", licenses, re.S | re.M)
    )
    for archive in map(unpacked, Path("site").glob("*/*.pack")):
        for name in archive.namelist():
            if name.endswith(".dist-info/METADATA"):
                package = re.search(r"^Name: (\S+)", archive.read(name).decode(), re.M)[1]
                assert f"\n{package} " in licenses and sections[package].strip()
    assert "Mozilla Public License Version 2.0" in licenses and "@codemirror/view" in licenses
    own = unpacked(Path("site", site["own"], "statwright.pack"))
    here = str(Path(sw.__file__).parent).encode()
    assert not [name for name in own.namelist() if here in own.read(name)]


def test_a_folder_is_replaced_only_by_force_and_keeps_what_is_not_the_sites(cli):
    cli("publish vers --out site")
    Path("site/CNAME").write_text("games.example")
    assert "--force" in cli.fails("publish --out site")
    cli("publish --out site --force")
    tops = {each.name.split("-")[0] for each in Path("site").iterdir()}
    assert tops == {"CNAME", "LICENSES.txt", "app", "index.html", "python", "statwright"}

    assert "is a file" in cli.fails("publish --out site/CNAME --force")
    assert "Nobody" in cli.fails("publish --out other --with Nobody")
    assert not Path("other").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="The cache is moved by XDG_CACHE_HOME.")
def test_what_is_missing_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs node" in cli.fails("publish --out site")
    for name in ("node", "npm"):
        Path(name).write_text("#!/bin/sh\necho 'There is no network.' >&2; exit 1")
        Path(name).chmod(0o755)
    assert "npm could not get Pyodide. It said:\nThere is no network." in cli.fails(
        "publish --out site"
    )
    assert not Path("site").exists() and not any(Path("cache/statwright/publish").iterdir())


def test_each_dependency_is_bundled_or_done_without():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    needed = {re.split(r"[^\w-]", each)[0] for each in project["project"]["dependencies"]}
    assert needed - NOT_IN_A_BROWSER == {*downloads.AT_START, *downloads.ON_IMPORT.values()}
