"""Rename names throughout a ruleset that has been read: where each is declared, and where used."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import structs

from statwright.errors import StatwrightError
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.values import fold
from statwright.rules.compile.formulas.resolver import PLACEHOLDER
from statwright.rules.load.overlay import merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import VALUE_SECTIONS, SourceText
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import GROUPS, OUT
from statwright.rules.model.triggers import GONE, TIMES
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import LOCALS, PARTS, SHEET, STEPS, NameKey
from statwright.rules.upgrade.scope_index import ScopeIndex, VisibleNames

# Keys that hold words with {formulas} in them.
_TEXTS = ("text", "says", "message", "subtitle", "told", "add")
# Keys of a step that hold such words, or else one name.
_TEXT_OR_NAME = ("effect", "end", "change", "use", "drop", "track", "hangs_on")
# Keys that hold a name or a list of them, with its namespace. None: read it as a formula would.
_LINKS: dict[str, str | None] = {
    **dict.fromkeys(["adjusts", "each", "typed", "on", "until_start", "until_end"]),
    **dict.fromkeys(["kind", "of", "pool", "scores", "show", "shows", "restore"], SHEET),
    **dict.fromkeys(["tags", "entry", "to", "affects"], SHEET),
    **dict.fromkeys(["do", "refills"], "actions"),
    **dict.fromkeys(["check", "opposed"], "checks"),
    **dict.fromkeys(["method", "methods"], "methods"),
    "calculator": "calculators",
    "choices_from": "tables",
    "uses": "shared",
    "parts": PARTS,
    "over": LOCALS,
}


class Renamer(NamedTuple):
    """Passes each name through `rename`, which gives its new word. Nothing is changed in place."""

    scopes: ScopeIndex
    rename: Callable[[NameKey], str]

    def patch(self, patch: Table) -> Table:
        """A file or an option."""
        renamed: Table = {}
        for section, part in patch.items():
            if isinstance(part, dict) and section not in names.UNNAMED:
                pairs = ((self.key(section, k), self._item(section, k, v)) for k, v in part.items())
                renamed[section] = dict(pairs)
            elif section == "remove":
                renamed[section] = [self._path(each) for each in part]
            else:
                renamed[section] = self._part(part, section, VisibleNames())
        return renamed

    def catalogue_item(self, owner: str, item: Table) -> Table:
        scope = VisibleNames().plus(self.scopes.parts[owner])
        rest = {key: part for key, part in item.items() if key not in ("actions", "grants")}
        renamed: Table = self._part(rest, "", scope)
        for key, action in item.get("actions", {}).items():
            actions = renamed.setdefault("actions", {})
            actions[key] = self._part(action, "", self.scopes.of_procedures([action]))
        for grant in item.get("grants", ()):
            home, _, key = fold(grant["entry"]).partition(".")
            entry = f"{self._word(SHEET, home)}.{self._word(f'{home} items', key)}"
            renamed.setdefault("grants", []).append(self._part(grant, "", scope) | {"entry": entry})
        return renamed

    def _word(self, space: str, word: str) -> str:
        return self.rename(NameKey(space, word))

    def key(self, section: str, key: str) -> str:
        if section in names.SHEET_SECTIONS:
            return self._dotted(key, VisibleNames())
        return self._word(names.namespace(section), key)

    def _path(self, path: str) -> str:
        section, dot, key = path.partition(".")
        return section + dot + self.key(section, key)

    def _item(self, section: str, key: str, item: Table) -> Table:
        if section == "options":
            return self.patch(item)
        if section in ("tables", "dice"):
            return item
        rest = {name: part for name, part in item.items() if name != "catalogue"}
        renamed: Table = self._part(rest, "", self.scopes.scope(section, key, item))
        if "catalogue" in item:
            renamed["catalogue"] = dict(self._catalogue(key, item["catalogue"]))
        if section in (*VALUE_SECTIONS, "stats"):
            renamed |= {k: self._label(item[k]) for k in ("label", "short") if item.get(k)}
            renamed |= {k: [*map(self._label, item[k])] for k in ("aliases",) if k in item}
        elif item.get("label") and self.key(section, key) != key:
            renamed["label"] = title(self.key(section, key))
        return renamed

    def _label(self, label: str) -> str:
        word = names.as_word(label)
        new = self._word(SHEET, word)
        return label if new == word else title(new.removesuffix(word)) + label

    def _catalogue(self, owner: str, raw_items: Table) -> Iterable[tuple[str, Table]]:
        """Items are read only when they are wanted, so the renaming is put off until then."""
        for key, versions in raw_items.items():
            new, renamed = self._word(f"{owner} items", key), {}
            for origin, each in versions.items():
                # Formulas know an entry by its label, so that stays.
                raw = each.raw if new == key else {"label": title(key)} | each.raw
                rewrites = (*each.rewrites, lambda item: self.catalogue_item(owner, item))
                renamed[origin] = each._replace(raw=raw, rewrites=rewrites)
            yield new, renamed

    def _part(self, part: Any, key: str, scope: VisibleNames) -> Any:
        """What is written under this key, anywhere inside a named thing."""
        if isinstance(part, list):
            return [self._part(each, key, scope) for each in part]
        if isinstance(part, dict):
            return self._table(part, key, scope)
        if isinstance(part, SourceText):
            rewrite = self._text if key in _TEXTS else self._formula
            return structs.replace(part, text=rewrite(part.text, scope))
        if isinstance(part, str) and key in ("before", "after", "during") and part:
            return self._moment(fold(part))
        if isinstance(part, str) and key in _LINKS and part:
            return self._link(fold(part), _LINKS[key], scope)
        return self._text(part, scope) if part and key == "text" else part

    def _table(self, table: Table, key: str, scope: VisibleNames) -> Table:
        if key in ("named", "renamed"):
            return table
        if key == "triggers":
            return {k: self._part(v, "", self.scopes.of_trigger(v)) for k, v in table.items()}
        if key in ("let", "gives"):
            return dict(self._in_order(table, scope))
        if key == "steps":
            return {self._word(STEPS, k): self._step(k, v, scope) for k, v in table.items()}
        if key in (*VALUE_SECTIONS, "fields", *names.GROUPS):
            space = names.GROUPS.get(key, PARTS)
            return {self._word(space, k): self._part(v, "", scope) for k, v in table.items()}
        if key in ("set", "changes", "defaults", "traits", "prompts"):
            return {self._target(k, key, scope): self._part(v, "", scope) for k, v in table.items()}
        if key in ("start_turn", "end_turn"):
            scope = self.scopes.of_procedures([table])
        return {name: self._setting(table, name, False, scope) for name in table}

    def _step(self, key: str, step: Table, scope: VisibleNames) -> Table:
        whole = merge(scope.steps.get(key, {}), step)
        scope = scope.plus(NameKey(LOCALS, name) for name in whole.get("let", ()))
        if whole.get("each") in {*scope.characters, *GROUPS}:
            scope = scope._replace(characters=scope.characters | {whole.get("as", "it")})
        return {name: self._setting(whole | step, name, True, scope) for name in step}

    def _in_order(self, formulas: Table, scope: VisibleNames) -> Iterable[tuple[str, SourceText]]:
        """Each sees only those above it."""
        scope = scope._replace(members=scope.members - {NameKey(LOCALS, key) for key in formulas})
        for key, formula in formulas.items():
            yield self._word(LOCALS, key), self._part(formula, "", scope)
            scope = scope.plus([NameKey(LOCALS, key)])

    def _setting(self, table: Table, key: str, in_step: bool, scope: VisibleNames) -> Any:
        """Rename inside one key's value. What some keys mean depends on the table's others."""
        part = table[key]
        if key == "with" and "effect" not in table and "track" not in table:
            space = PARTS if in_step and "do" not in table else LOCALS
            return {self._word(space, k): self._part(v, "", scope) for k, v in part.items()}
        if key == "formula" and any(each.space == LOCALS for each in scope.members):
            # A parameter's default is worked out from the sheet alone.
            scope = VisibleNames()
        if key == "where":
            scope = VisibleNames().plus(
                name for k in table["entry"] for name in self.scopes.parts[k]
            )
        if key == "default" and "of" in table and isinstance(part, str):
            return self._dotted(part, VisibleNames())
        if in_step and key in _TEXT_OR_NAME:
            return structs.replace(part, text=self._step_name(part.text, key, scope))
        return self._part(part, key, scope)

    def _moment(self, text: str) -> str:
        name = text.removeprefix(GONE)
        if name in (*TIMES, OUT):
            return text
        section, dot, key = name.rpartition(".")
        space = names.namespace(section or self.scopes.section_of(key))
        return text.removesuffix(name) + section + dot + self._word(space, key)

    def _step_name(self, text: str, key: str, scope: VisibleNames) -> str:
        word = names.as_word(text)
        if key in ("effect", "end", "hangs_on"):
            new = {self._word("effects", word), self._word(SHEET, word)} - {word}
            return new.pop() if new else self._text(text, scope)
        is_local = NameKey(LOCALS, word) in scope.members
        return self._word(LOCALS, word) if is_local else self._text(text, scope)

    def _target(self, name: str, key: str, scope: VisibleNames) -> str:
        if key == "prompts":
            return self._word("checks" if name in self.scopes.checks else "actions", name)
        if key == "changes":
            if name in self.scopes.checks and name not in self.scopes.parts:
                return self._word("checks", name)
            return self._link(name, SHEET, scope)
        return self._dotted(name, scope if key == "set" else VisibleNames())

    def _link(self, text: str, space: str | None, scope: VisibleNames) -> str:
        name = text.lstrip("-")
        if space is None:
            return text.removesuffix(name) + self._dotted(name, scope)
        if space != SHEET:
            return self._word(space, name)
        is_path = name.partition(".")[0] in (*names.PROCEDURES, "methods", "lists") and "." in name
        return self._path(name) if is_path else self._dotted(name, VisibleNames())

    def _text(self, text: str, scope: VisibleNames) -> str:
        return PLACEHOLDER.sub(lambda hole: f"{{{self._formula(hole[1], scope)}}}", text)

    def _formula(self, text: str, scope: VisibleNames) -> str:
        # A mistake is for the compiler to report.
        with suppress(StatwrightError):
            if (renamed := self._node(node := parse(text), scope)) != node:
                return show(renamed)
        return text

    def _node(self, node: tree.Node, scope: VisibleNames) -> tree.Node:
        match node:
            case tree.Name(key):
                return structs.replace(node, key=self._dotted(key, scope))
            case tree.Call("check" | "chance" | "passes", [tree.Name(key) as check], keywords):
                check = structs.replace(check, key=self._word("checks", key))
                given = ((self._keyword(k), self._node(v, scope)) for k, v in keywords)
                return structs.replace(node, arguments=(check,), keywords=tuple(given))
            case tree.Call("sum" | "count" | "min" | "max", [tree.Name(key) as several, body]):
                inner = self._node(body, scope.plus(self.scopes.parts[key]))
                return structs.replace(node, arguments=(self._node(several, scope), inner))
            case tree.Call("names", [tree.Name(key) as table]) if key in self.scopes.tables:
                table = structs.replace(table, key=self._word("tables", key))
                return structs.replace(node, arguments=(table,))
            case tree.Compare(_, tree.Name(key), right) if key.endswith((".list", ".key")):
                node = structs.replace(node, right=self._keys(right))
            case tree.Call(function):
                node = structs.replace(node, function=self._word("tables", function))
        return tree.map_children(node, lambda child: self._node(child, scope))

    def _keys(self, node: tree.Node) -> tree.Node:
        """Names in quotes, as in `weapon.list == 'spells'`."""
        if type(node) is tree.Constant and isinstance(node.value, str):
            return structs.replace(node, value=self._word(SHEET, node.value))
        return tree.map_children(node, self._keys)

    def _keyword(self, name: str) -> str:
        owner, dot, word = name.rpartition(".")
        return owner + dot + self._word(LOCALS, word)

    def _dotted(self, name: str, scope: VisibleNames) -> str:
        head, dot, rest = name.partition(".")
        spaces = (each for each in (PARTS, LOCALS) if NameKey(each, head) in scope.members)
        first = self._word(next(spaces, SHEET), head)
        if rest and head in scope.characters:
            return f"{first}.{self._dotted(rest, VisibleNames())}"
        space = LOCALS if head in scope.lets else PARTS
        return first + dot + ".".join(self._word(space, each) for each in rest.split("."))
