"""Play in the library, and what a large catalogue and bestiary cost a command."""

import os
import subprocess
import sysconfig
from contextlib import ExitStack
from functools import partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import statwright as sw
from benchmarks.timing import byte_compile, duration, markdown_table, setting, time_warm, times
from statwright.character.dice_source import DiceSource
from statwright.play.engine import perform
from statwright.play.order import Member, initial_order
from statwright.play.scene import Scene

PROGRAM = Path(sysconfig.get_path("scripts")) / "statwright"
ITEMS, CREATURES = 2_000, 5_000
COMMANDS = ("show Ada", "attack Ada Bo Sword")
NAMES = [f"Fighter {n}" for n in range(50)]
CROWD = Path(__file__).with_name("crowd.toml")


def library_rows():
    game = sw.ruleset("bean-me")
    ada = game.new("Ada", {"con": 13, "str": 14, "level": 5}, "entered")
    ada = ada.with_entry("gear", "Sword", attack="melee", damage="1d8")
    bo = game.new("Bo", {"con": 16, "level": 9}, "entered")

    def check_and_damage():
        ada.check("avoidance", difficulty=15)
        ada.do("damage", amount="1d8+str.mod")

    jobs = {
        "A check, then rolled damage": check_and_damage,
        "An attack with a weapon, hit or miss": lambda: ada.attack(bo, "Sword"),
        "The exact odds of that attack": lambda: ada.prospects("attack", bo, weapon="Sword"),
    }
    return [
        [job, duration(each)] for job, each in zip(jobs, time_warm(*jobs.values()), strict=True)
    ]


def crowd_rows(folder):
    """One attack in a fight of 50, where each has five triggers or none."""
    game, jobs = sw.ruleset(CROWD), {"in the library": [], "in a campaign": []}
    with ExitStack() as stack:
        for traits in ((), game.ruleset.base.lists["traits"].catalogue):
            model = game.new("F", {"con": 18, "level": 9_000}, "entered")
            model = reduce(lambda made, each: made.with_entry("traits", each), traits, model)
            campaign = stack.enter_context(sw.Campaign(folder / f"crowd-{len(traits)}.campaign"))
            campaign.keep(*(model.renamed(name) for name in NAMES))
            campaign.start_fight(NAMES[:25], against=NAMES[25:])
            order = initial_order(Member(n, n, side=1 + n // 25) for n in range(50))
            scene = Scene(dict.fromkeys(range(50), model.state), order)
            attack = partial(perform, scene, 0, model.action("attack"), {}, on=[25])
            jobs["in the library"].append(lambda attack=attack: attack(DiceSource()))
            jobs["in a campaign"].append(partial(campaign.attack, NAMES[0], NAMES[25]))
        timed = {where: time_warm(*both) for where, both in jobs.items()}
    return [
        [f"An attack {where}", duration(none), duration(five), f"{five / none:.2f}x", times(3)]
        for where, (none, five) in timed.items()
    ]


def stock(folder, items, creatures):
    item = 'item_{0} = {{ attack = "melee", damage = "1d8", changes.ab = {1}, about = "No. {0}." }}'
    lines = [item.format(number, number % 3) for number in range(items)]
    rules = folder / f"armory-{items}.toml"
    rules.write_text(
        'format = 3\nextends = "bean-me"\n[lists.gear.catalogue]\n'
        + "\n".join(['sword = { attack = "melee", damage = "1d8" }', *lines])
    )
    path = folder / f"{items}.campaign"
    with sw.Campaign(path) as campaign:
        game = sw.ruleset(rules)
        for name in ("Ada", "Bo"):
            campaign.new(game, name, {"con": 18, "level": 9_000}, "entered")
        campaign.add("Ada", "gear", "Sword")
        if creatures:
            roster = "name,con\n" + "".join(f"Beast {n},{3 + n % 16}\n" for n in range(creatures))
            campaign.import_bytes(roster.encode(), "beasts.csv", ruleset=game.id, bestiary=True)
    return path


def large_rows(folder):
    bare, full = stock(folder, 0, 0), stock(folder, ITEMS, CREATURES)
    usual = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=usual)
    rows = []
    for line in COMMANDS:
        both = (partial(run, [PROGRAM, "--campaign", each, *line.split()]) for each in (bare, full))
        without, stocked = time_warm(*both, seconds=2)
        ratio = f"{stocked / without:.2f}x"
        rows.append([f"`{line}`", duration(without), duration(stocked), ratio, times(1.2)])
    with sw.Campaign(full) as campaign:
        (search,) = time_warm(lambda: campaign.catalogue_for("Ada", "gear", "item 1", limit=20))
    return [*rows, ["A search, with 20 items tried on", "", duration(search), "", ""]]


def main() -> None:
    byte_compile()
    print(markdown_table(["In Bean Me!, in the library", "Time"], library_rows()), end="\n\n")
    with TemporaryDirectory() as folder:
        headings = ["Among 50 fighters", "No triggers", "Five each", "Ratio", "At most"]
        print(markdown_table(headings, crowd_rows(Path(folder))), end="\n\n")
        stocked = f"With {ITEMS:,} items and {CREATURES:,} creatures"
        print(
            markdown_table(
                ["Work", "Without", stocked, "Ratio", "At most"], large_rows(Path(folder))
            )
        )
    print(f"\n{setting()}")


if __name__ == "__main__":
    main()
