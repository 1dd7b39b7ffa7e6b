import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import statwright as sw


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    with sw.Campaign(tmp_path_factory.mktemp("tab") / "samples.campaign") as campaign:
        campaign.add_samples()
        campaign.copy("Ada", "Eve $(x) & 'co'")
    return campaign.path


@pytest.fixture
def tab(cli, samples, monkeypatch):
    monkeypatch.setenv("STATWRIGHT_CAMPAIGN", str(samples))
    return lambda line, more="": cli(
        f"completion bash --line={shlex.quote('statwright ' + line)} {more}"
    ).splitlines()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ren", ["rename"]),
        ("fight s", ["start"]),
        ("show ol", ["Old Bones"]),
        ("show 'Old B", ["Old Bones"]),
        ("do @m", ["@mooks"]),
        ("do Ace,Ba", ["Ace,Bastion"]),
        (r"do Old\ Bones da", ["damage"]),
        ("do @mooks hea", ["heal"]),
        ("do --all aw", ["award"]),
        ("do Ace damage amount=3 ", ["kind=", "protection="]),
        ("do Ada damage pool=", ["pool=hp", "pool=wp", "pool=ep"]),
        ("do Ada level_up picks=con,co", ["picks=con,coord"]),
        ("do Ada level_up defensive=t", ["defensive=true"]),
        ("do Ada damage --as Ve", ["Vesna"]),
        ("check Vesna St", ["Stealth"]),
        ("check Vesna stealth mod", ["modifier="]),
        ("check Ace melee difficulty=ro", ["difficulty=routine"]),
        ("calc Ada tu", ["turn"]),
        ("effect Ada En", ["Enlarge"]),
        ("effect Ace Big prot", ["protection="]),
        ("explain Ada hp.ma", ["hp.max"]),
        ("add Vesna sk", ["skills"]),
        ("add Vesna skills Climb attribute=str", ["attribute=strength"]),
        ("add Ace gear Vest effect.prot", ["effect.protection="]),
        ("drop Grom gi", ["Giant's belt"]),
        ("track Brenna hp lo", ["lose="]),
        ("new bean", ["bean-me"]),
        ("new vers Bo agi", ["agility="]),
        ("new bean-me Bo --option lee", ["leeching"]),
        ("new bean-me Bo --method=po", ["--method=points"]),
        ("edit Ada lev", ["level="]),
        ("group her", ["heroes"]),
        ("do Nobody ", []),
        ("--campaign absent.campaign show ", []),
    ],
)
def test_what_is_offered(tab, line, offered):
    assert tab(line) == offered


@pytest.mark.parametrize(
    "line",
    [
        "generate vers --out ",
        "balance vers --out ",
        "odds d6 --plot ",
        "rules test ",
        "new ./ho",
        "list --campaign ",
    ],
)
def test_file_names_are_left_to_the_shell(cli, line):
    assert cli.run(f"completion zsh --line='statwright {line}'") == (1, "", "")


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_reads_a_completed_name_back_as_text(tab, quote):
    [inserted] = tab(f"show {quote}Ev", "--word=Ev")
    done = subprocess.run(["bash", "-c", f"echo {quote}{inserted}{quote}"], capture_output=True)
    assert done.stdout == b"Eve $(x) & 'co'\n"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_bash_script_replaces_only_what_follows_the_equals_sign(cli, tab):
    Path("tab.bash").write_text(
        f"""statwright() {{ {shlex.quote(sys.executable)} -m statwright "$@"; }}
        {cli("completion bash")}
        COMP_LINE='statwright do Ada damage pool=w --json' COMP_POINT=31
        _statwright statwright w
        echo "${{COMPREPLY[@]}}"
        """
    )
    assert subprocess.run(["bash", "tab.bash"], capture_output=True).stdout == b"wp\n"
