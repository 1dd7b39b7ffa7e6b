"""When a trigger acts, or charges come back, and what can be read at that moment."""

from statwright.language.values import fold
from statwright.phrases import join_words
from statwright.rules.load.spec import ProcedureSpec, RechargeSpec, TriggerSpec
from statwright.rules.model.reserved import ACTOR, OUT, RESULT, SHARED, TARGET
from statwright.rules.model.triggers import GONE, TIMES
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import listed, strong
from statwright.views.rulebook.procedures import param_terms, with_lets
from statwright.views.rulebook.terms import YOU, Term, possessive

_ACTORS = {
    "actor": YOU,
    "target": "someone",
    "ally": "an ally",
    "foe": "a foe",
    "other": "anyone else",
}
# Where two things share a name, it means the first of these.
_SECTIONS = ("actions", "shared", "checks", "conditions")
_ROLES = {
    ACTOR: Term("the actor", holds="character"),
    TARGET: Term("the target", holds="character"),
    RESULT: Term("the check", holds="result"),
}


def moment_text(spec: TriggerSpec | RechargeSpec, words: Words) -> str:
    """Such as `just after someone rolls Attack against you`."""
    during = fold(spec.during) if isinstance(spec, TriggerSpec) else ""
    found = (
        _moment(edge, fold(name), role, during, words)
        for edge, names in {"before": spec.before, "after": spec.after}.items()
        for name in names
        for role in spec.role
    )
    return listed(dict.fromkeys(found), "or")


def at_the_moment(spec: TriggerSpec | RechargeSpec, words: Words) -> Words:
    """The words that know the parameters and the working values of what is happening."""
    free = {key: term for key, term in _ROLES.items() if not words.scope.key(key)}
    words = words.knowing(free).within(rolls=True)
    during = [spec.during] if isinstance(spec, TriggerSpec) and spec.during else []
    for name in map(fold, [*during, *spec.before, *spec.after]):
        section, key = _subject(name, words)
        if isinstance(found := getattr(words.rules.spec, section, {}).get(key), ProcedureSpec):
            words = words.knowing(param_terms(found.params, words))
            if section != "checks" and (name not in spec.before or name in during):
                words, _ = with_lets(found.let, words)
    return words


def _subject(name: str, words: Words) -> tuple[str, str]:
    """Its section, which is empty for a time, and its key."""
    section, _, key = name.removeprefix(GONE).partition(".")
    if section in _SECTIONS and key:
        return section, key
    name = name.removeprefix(GONE)
    having = (each for each in _SECTIONS if name in getattr(words.rules.spec, each))
    return "" if name in TIMES else next(having, "conditions"), name


def _moment(edge: str, name: str, role: str, during: str, words: Words) -> str:
    who, (section, key) = _ACTORS[role], _subject(name, words)
    if not section:
        whose = possessive(who) if key == "turn" else "each"
        return f"as {whose} {key} {'starts' if edge == 'before' else 'ends'}"
    action = words.rules.actions.get(key) if section == "actions" else None
    if role == "target" and action and not (action.target or during):
        # One who takes an action with no target is its target too.
        who, role = YOU, "actor"
    s, on_you = "" if who == YOU else "s", role == "target"
    if section == "conditions":
        subject = YOU if on_you else who
        if during and not on_you:
            subject = "anyone"
        event = _condition(edge, name, key, subject, words)
    elif during:
        deed = "is rolled" if section == "checks" else "is followed"
        event = f"just {edge} {_procedures(section, key, words)} {deed}"
    else:
        verb, to = ("roll", " against you") if section == "checks" else ("follow", " on you")
        event = f"just {edge} {who} {verb}{s} {_procedures(section, key, words)}{to * on_you}"
    if not during:
        return event
    outer = _procedures(*_subject(during, words), words)
    event += " for you" * (on_you and section != "conditions")
    return f"{event} in the course of {possessive(who)} {outer}"


def _condition(edge: str, name: str, key: str, who: str, words: Words) -> str:
    state = "out of the fight" if key == OUT else words.rules.names.labels.get(key, key)
    if edge == "before":
        return f"when an effect would make {who} {state}"
    if name.startswith(GONE):
        return f"when {who} {'are' if who == YOU else 'is'} no longer {state}"
    return f"when {who} {'are' if who == YOU else 'is'} newly {state}"


def _procedures(section: str, key: str, words: Words) -> str:
    """A shared part stands for the actions that use it."""
    if section != "shared":
        return strong(words.scope.procedure(key, section))
    actions = words.rules.actions.values()
    using = [strong(each.label) for each in actions if SHARED + key in each.known_as]
    return join_words(using, "or") or f"any {strong(words.scope.procedure(key, section))} action"
