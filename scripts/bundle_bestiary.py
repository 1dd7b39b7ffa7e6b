"""Write the fifth edition's bestiary from the SRD 5.2.1 in Markdown.

    python scripts/bundle_bestiary.py FOLDER

FOLDER is a checkout of github.com/downfallx/dnd-5e-srd-markdown. Only names and figures are kept:
whatever the reader leaves in the book's words must be put in ours in bestiary_corrections.toml.
"""

import re
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from msgspec import json

import statwright as sw
from statwright.character.record import FORMAT
from statwright.rules.load.layers import GAMES

GAME = "dnd-5e"
SOURCES = ("monsters-A-Z.md", "animals.md")
CORRECTIONS = Path(__file__).with_name("bestiary_corrections.toml")
# The start of a paragraph that a fight has no use for, or all of a line of gear.
_LORE = re.compile(r"(?:^|\n)(Gear [^\n]*|[^:\n]*)")


def read_creatures(folder: Path) -> list[sw.Character]:
    with tempfile.TemporaryDirectory() as scratch, sw.Campaign(Path(scratch, "srd")) as campaign:
        done = [campaign.import_file(folder / each, ruleset=GAME) for each in SOURCES]
        return [campaign[each.name] for file in done for each in file.characters]


def corrected(creature: sw.Character, corrections: dict[str, Any]) -> sw.Character:
    values = corrections.pop("values", {})
    if lore := creature["lore"]:
        values["lore"] = "; ".join(each.rstrip(".") for each in _LORE.findall(str(lore)))
    for entry in creature.record.entries:
        if entry.fields.get("notes") and entry.name not in corrections:
            sys.exit(f"{creature.name}'s {entry.name} needs our own words: {entry.fields['notes']}")
    lists = {entry.name: entry.list for entry in creature.record.entries}
    for name, given in corrections.items():
        if given is True:
            creature = creature.without_entry(name).with_entry("traits", name)
            continue
        fields = {"notes": given} if isinstance(given, str) else {"notes": ""} | (given or {})
        wanted = fields.pop("list", lists.get(name))
        if name in lists and (given is False or wanted != lists[name]):
            creature = creature.without_entry(name)
        if given is not False:
            creature = creature.with_entry(wanted, name, fields)
    return creature.edit(values) if values else creature


def main(folder: Path) -> None:
    corrections = tomllib.loads(CORRECTIONS.read_text(encoding="utf-8"))
    creatures = [corrected(c, corrections.pop(c.name, {})) for c in read_creatures(folder)]
    if corrections:
        sys.exit(f"There is no such creature to correct: {', '.join(corrections)}.")
    lines = b",\n".join(json.encode(c.record) for c in sorted(creatures, key=lambda c: c.name))
    path = GAMES / GAME / "bestiary.json"
    path.write_bytes(b'{"format": %d, "characters": [\n%s\n]}\n' % (FORMAT, lines))
    print(f"Wrote {len(creatures)} creatures to {path}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
