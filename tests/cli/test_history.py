import signal

import pytest

from statwright import shell


def test_ctrl_c_after_a_step_is_saved_says_so(cli, monkeypatch, tmp_path):
    (tmp_path / "one.csv").write_text("name,ruleset\nAda,vers\n")
    with monkeypatch.context() as patch:
        patch.setattr(
            "statwright.cli.commands.transfer.emit", lambda *_: signal.raise_signal(signal.SIGINT)
        )
        said = cli.fails("import one.csv", status=130)
    assert said.strip() == "Interrupted. Step 1 (import) had already been saved."
    assert cli.json("list")[0]["name"] == "Ada"


def test_the_removed_are_listed_and_restored(cli):
    assert "Nobody" in cli("restore")
    for _ in range(2):
        cli("new vers Ada")
        cli("remove Ada")
    newer, older = cli.json("restore")
    assert f"id {older['id']}" in cli("restore")
    assert cli.json(f"restore --id {older['id']} Elder")["reports"][0]["name"] == "Elder"
    assert cli.json("restore ada")["reports"][0]["id"] == newer["id"]


def test_a_second_download_is_stored_beside_the_first_and_says_so(cli, tmp_path):
    for name, might in (("lantern.toml", 1), ("lantern (1).toml", 2)):
        (tmp_path / name).write_text(f"format = 1\ninputs.might = {might}\n")
    cli("rules add lantern.toml")
    assert "add --id lantern." in " ".join(cli("rules add 'lantern (1).toml' --dry-run").split())
    assert "inputs.might.default: 1 → 2" in cli("rules add 'lantern (1).toml' --id lantern")


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shell, "_on_windows", lambda: True)


@pytest.mark.usefixtures("windows")
def test_hints_are_written_for_the_shells_of_windows(cli):
    assert 'rules check "my game.toml"' in cli("rules new 'my game.toml'")
    assert shell.quote(r"C:\games\a.toml") == r"C:\games\a.toml"
    assert shell.set_variable_commands("A", r"C:\Zoë's") == {
        "PowerShell": r"$env:A = 'C:\Zoë''s'",
        "Command Prompt": r'set "A=C:\Zoë' + "'s\"",
    }
    assert "export " not in cli("demo")
