"""An option is described by whatever reads differently with it."""

from collections.abc import Iterator, Mapping

from statwright.rules.load.spec import OptionSpec
from statwright.rules.model.inputs import title
from statwright.views.rulebook.model import Block, Item, Section, Table, sentences, strong

# Each section's blocks, by its chapter and its name.
Contents = Mapping[tuple[str, str], list[Block]]


def option_section(key: str, spec: OptionSpec, before: Contents, after: Contents) -> Section:
    opening = sentences(spec.about, spec.one_of and f"you can take only one {spec.one_of}")
    blocks: list[Block] = [Item(opening)] * bool(opening)
    for place in {**before, **after}:
        blocks += _differences(strong(place[1]), before.get(place, []), after.get(place, []))
    return Section(spec.label or title(key), blocks or [Item("It changes no rule.")])


def _differences(name: str, old: list[Block], new: list[Block]) -> Iterator[Block]:
    same = set(old) & set(new)
    gone = [each for each in old if each not in same]
    come = [_changed_part(each, gone) for each in new if each not in same]
    if not new:
        yield Item(f"It does away with {name}.")
    elif come:
        lead = f"Under {name}, it reads:" if old else f"It adds {name}:"
        yield Item(lead, tuple(each for each in come if isinstance(each, Item)))
        yield from (each for each in come if isinstance(each, Table))
    elif items := tuple(each for each in gone if isinstance(each, Item)):
        yield Item(f"Under {name}, this no longer applies:", items)


def _changed_part(block: Block, gone: list[Block]) -> Block:
    """Of steps or rows that take the place of others, only those that differ."""
    for was in gone:
        match block, was:
            case Item(_, steps, True), Item(_, earlier, True) if len(steps) == len(earlier):
                changed = (
                    Item(f"Step {number}: {step.text}", step.children, step.ordered)
                    for number, step in enumerate(steps, start=1)
                    if step != earlier[number - 1]
                )
                return Item("Its steps are the same, but for:", tuple(changed))
            case Item(text, parts, False), Item(lead, earlier, False) if text == lead:
                if added := tuple(each for each in parts if each not in earlier):
                    return Item(text, added)
            case Table(caption, headings, rows), Table() if headings == was.headings:
                return Table(caption, headings, tuple(e for e in rows if e not in was.rows) or rows)
    return block
