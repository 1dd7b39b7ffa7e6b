"""Which names each formula can see, worked out without compiling."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from statwright.language.values import fold
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_inheritance
from statwright.rules.load.reader import Table
from statwright.rules.model.reserved import ACTOR, RESULT, TARGET
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import LOCALS, PARTS, NameKey


def moments_of(trigger: Table) -> list[str]:
    """Each moment that it names, as written."""
    named = [*trigger.get("before", ()), *trigger.get("after", ()), trigger.get("during", "")]
    return [fold(each) for each in named if each]


def with_shared_parts(trigger: Table, shared: Table) -> Table:
    written = {"shared": shared, "triggers": {"": trigger}}
    whole: Table = apply_inheritance(written, MistakeLog(""))["triggers"][""]
    return whole


class VisibleNames(NamedTuple):
    """What hides the sheet's names from a formula."""

    members: frozenset[NameKey] = frozenset()
    # The locals that are another character, as in `foe.armor`, and those that are worked out.
    characters: frozenset[str] = frozenset(["self", "opponent"])
    lets: frozenset[str] = frozenset()
    # Each step with what it inherits, of which one file or item may write only a part.
    steps: Mapping[str, Table] = {}

    def plus(self, members: Iterable[NameKey]) -> "VisibleNames":
        return self._replace(members=self.members.union(members))


class ScopeIndex:
    """The scopes of a whole game, with its kinds and shared parts filled in."""

    def __init__(self, table: Table) -> None:
        self._shared = table.get("shared", {})
        self.checks = table.get("checks", {}).keys()
        self.tables = table.get("tables", {}).keys() - table.get("lists", {}).keys()
        # The parts of each stat, kind, tag and list.
        self.parts: dict[str, set[NameKey]] = defaultdict(set)
        # For each list, those that a parameter takes too, and whose fields it reads alike.
        self.sibling_lists: dict[str, set[str]] = defaultdict(set)
        # The procedures of each name. A shared part sees the locals of all that use it.
        self.procedures: dict[tuple[str, str], list[Table]] = defaultdict(list)
        for patch in (table, *table.get("options", {}).values()):
            parents = {key: table.get(key, {}) | patch.get(key, {}) for key in ("kinds", "shared")}
            whole = apply_inheritance(patch | parents | {"options": {}}, MistakeLog(""))
            for section, key, item in names.named_items(whole):
                if section in names.PROCEDURES:
                    for param in item.get("params", {}).values():
                        for owner in param.get("entry", ()):
                            self.sibling_lists[owner].update(param["entry"])
                    for each in [(section, key), *(("shared", k) for k in item.get("uses", ()))]:
                        self.procedures[each].append(item)
                elif section in names.SHEET_SECTIONS:
                    head, *parts = key.split(".")
                    for owner in (head, *item.get("tags", ())):
                        self.parts[owner] |= names.members(section, item)
                    self.parts[head] |= {NameKey(PARTS, each) for each in parts}

    def scope(self, section: str, key: str, item: Table) -> VisibleNames:
        if section == "triggers" or (section == "shared" and moments_of(self._whole(item))):
            return self.of_trigger(item)
        if section in names.PROCEDURES:
            return self.of_procedures([item, *self.procedures[section, key]])
        owners = [key] if section in ("stats", "kinds", "lists") else []
        if section in ("methods", "limits"):
            owners = [*item.get("scores", ()), *item.get("each", ())]
        return VisibleNames().plus(name for owner in owners for name in self.parts[owner])

    def section_of(self, moment: str) -> str:
        """Where the thing that has this name is declared, in the order in which triggers look."""
        sections = ("actions", "shared", "checks")
        return next((s for s in sections if self.procedures.get((s, moment))), "conditions")

    def _whole(self, trigger: Table) -> Table:
        return with_shared_parts(trigger, self._shared)

    def of_trigger(self, trigger: Table) -> VisibleNames:
        around = [whole := self._whole(trigger)]
        for section, _, key in (each.rpartition(".") for each in moments_of(whole)):
            section = section or self.section_of(key)
            # Of a shared part, it sees the parameters alone.
            around += [{"at": whole["at"], "uses": [key]}] if section == "shared" else []
            around += self.procedures[section, key] if section != "shared" else []
        scope = self.of_procedures(around).plus(NameKey(LOCALS, k) for k in (ACTOR, TARGET, RESULT))
        return scope._replace(
            characters=scope.characters | {ACTOR, TARGET}, lets=scope.lets | {RESULT}
        )

    def of_procedures(self, procedures: Iterable[Table]) -> VisibleNames:
        written = {"shared": self._shared, "actions": dict(enumerate(procedures))}
        members, characters, lets = map(set[Any], VisibleNames()[:3])
        whole_steps: Table = {}
        for each in apply_inheritance(written, MistakeLog(""))["actions"].values():
            members |= names.members("actions", each | {"steps": {}})
            whole_steps = each.get("steps", {}) | whole_steps
            params, steps = each.get("params", {}), each.get("steps", {}).values()
            characters |= {key for key in params if params[key].get("type") == "character"}
            lets |= {key for scope in (each, *steps) for key in scope.get("let", ())}
        return VisibleNames(frozenset(members), frozenset(characters), frozenset(lets), whole_steps)
