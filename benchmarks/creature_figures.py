"""Check the fifth edition's bundled creatures against the SRD 5.2.1, without the reader's help.

    python -m benchmarks.creature_figures FOLDER

FOLDER is a checkout of github.com/downfallx/dnd-5e-srd-markdown. This has its own few regular
expressions for that one layout, and prints each figure that differs.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import statwright as sw

CONDITIONS = (
    "Blinded|Charmed|Deafened|Frightened|Grappled|Incapacitated|Paralyzed|Petrified|Poisoned"
    "|Prone|Restrained|Stunned|Unconscious"
)
DAMAGE = re.compile(r"(\d+)(?: \((\d+d\d+(?: [+-] \d+)?)\))? ([A-Z][a-z]+) damage")
IMPOSED = re.compile(rf"(?<!that )ha(?:s|ve) the ({CONDITIONS})(?: and ({CONDITIONS}))? condition")
SCORE = re.compile(
    r"<strong>(\w{3})</strong></td>\s*<td>(\d+)</td>\s*<td>[+-]\d+</td>\s*<td>([+-]?\d+)<"
)
DICE_FIELDS = ("damage", "extra_damage", "other_damage", "more_damage", "save_damage")
IMPOSED_BY = {
    "escape": ["grappled"],
    "spits_at": ["prone"],
    "drugs": ["unconscious"],
    "subdues": ["poisoned", "paralyzed"],
}
ACTIONS = ("Actions", "Bonus Actions", "Reactions", "Legendary Actions")


def source_blocks(folder: Path) -> Iterator[tuple[str, str]]:
    for file in ("monsters-A-Z.md", "animals.md"):
        text = (folder / file).read_text(encoding="utf-8").replace("−", "-").replace("–", "-")
        pieces = re.split(r"^#{2,3} (.+)\n\n(?=_[^\n]+_\n\n\*\*AC)", text, flags=re.MULTILINE)
        yield from zip(pieces[1::2], pieces[2::2], strict=True)


def paragraphs(block: str) -> Iterator[tuple[str, str, str]]:
    """Each one's section, name and text."""
    pieces = re.split(r"^#{3,4} (.+)$", block, flags=re.MULTILINE)
    for section, text in zip(pieces[1::2], pieces[2::2], strict=True):
        titled = re.split(r"\*\*_([^*]+?)\._\*\*", text)
        for title, body in zip(titled[1::2], titled[2::2], strict=True):
            yield section, title.partition(" (")[0], body.replace("_", "")


def sheet_figures(block: str) -> dict[str, int]:
    patterns = {
        "ac": r"\*\*AC\*\* (\d+)",
        "hp.max": r"\*\*HP\*\* (\d+)",
        "initiative": r"\*\*Initiative\*\* ([+-]\d+)",
        "spell_dc": r"spell save DC (\d+)(?=[^*]*\*\*(?:At Will|\d/Day))",
        "worth": r"\*\*CR\*\* [\d/]+ \((?:XP )?([1-9][\d,]*)",
    }
    found = ((key, re.search(each, block)) for key, each in patterns.items())
    figures = {key: int(match[1].replace(",", "")) for key, match in found if match}
    for ability, score, save in SCORE.findall(block):
        figures |= {ability.lower(): int(score), f"{ability.lower()}.save": int(save)}
    return figures


def action_figures(text: str, fields: dict[str, Any]) -> Iterator[tuple[str, object, bool]]:
    """Each figure's kind, the figure, and whether the entry has it."""
    if hit := re.search(r"Attack Roll: ([+-]\d+)", text):
        yield "attack bonus", hit[1], fields.get("to_hit") == int(hit[1])
    if save := re.search(r"(\w{3})\w+ Saving Throw: DC (\d+)", text):
        # A trait's rule names its own save.
        ability = fields.get("save", save[1].lower())
        yield "DC", save[0], (ability, fields.get("dc")) == (save[1].lower(), int(save[2]))
    dice = {str(fields.get(key, "")).replace(" ", "") for key in DICE_FIELDS}
    types = {value for key, value in fields.items() if key.endswith(("_type", "_too"))}
    for mean, rolled, kind in DAMAGE.findall(text):
        has = (rolled.replace(" ", "") or mean) in dice or fields.get("ongoing") == int(mean)
        yield "damage", f"{rolled or mean} {kind}", has and kind.lower() in types
    imposed = {fields.get(key) for key in ("condition", "second_condition", "worse")}
    imposed.update(name for key, names in IMPOSED_BY.items() if fields.get(key) for name in names)
    for name in {name for pair in IMPOSED.findall(text) for name in pair if name}:
        yield "condition", name, name.lower() in imposed


def main(folder: Path, campaign: sw.Campaign) -> None:
    checked, agree, actions = Counter[str](), Counter[str](), Counter[str]()
    for name, block in source_blocks(folder):
        creature = campaign.creature(name).character
        checked["creatures"] += 1
        for key, figure in sheet_figures(block).items():
            kind = key if key in ("ac", "hp.max") else "other numbers on the sheet"
            checked[kind] += 1
            agree[kind] += creature[key] == figure
            if creature[key] != figure:
                print(f"{name}: {key} is {creature[key]}, and the source has {figure}")
        entries = {entry.name: dict(fields) for entry, _, fields in creature.state.entries()}
        for section, title, text in paragraphs(block):
            figures = list(action_figures(text, fields := entries.get(title, {})))
            if section not in ACTIONS:
                continue
            for kind, figure, has in figures:
                checked[kind] += 1
                agree[kind] += has
                if not has:
                    print(f"{name}, {title}: the {kind} {figure} is not played")
            if harms := [has for kind, _, has in figures if kind in ("damage", "condition")]:
                actions["all"] += 1
                actions["with all of their damage and conditions played"] += all(harms)
                actions["with no note besides"] += all(harms) and not fields["notes"]
    print(f"\n{checked.pop('creatures')} creatures")
    for kind, count in checked.items():
        print(f"{kind}: {agree[kind]} of {count} agree")
    total = actions.pop("all")
    for kind, count in actions.items():
        print(f"Of {total} actions that harm, {kind}: {count} ({count / total:.1%})")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sw.Campaign(Path(scratch, "empty")) as empty:
        main(Path(sys.argv[1]), empty)
