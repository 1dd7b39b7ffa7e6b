"""Tell what of a reaction's `when` its holder's player could work out for themselves.

A player is offered the reaction on that part alone, so that the offer gives nothing away.
"""

from statwright.language import types
from statwright.language.resolved import Apply, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Logic, Node, children
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.model.reads import GroupRead, TallyRead
from statwright.rules.model.reserved import RESULT
from statwright.rules.model.triggers import Trigger

_SEEN_BY_ALL = ("name", "out", "success", "grade")
_SEEN_BY_ROLLER = ("roll", "total")


def tests_in(when: Formula) -> list[Formula]:
    """Those that `and` joins."""
    node = when.node
    return list(
        map(when.part, node.operands if type(node) is Logic and node.operator == "and" else [node])
    )


def known_to_holder(trigger: Trigger, env: Environment) -> list[Formula]:
    """Those of its tests that read nothing of anyone else's."""
    if (when := trigger.when) is None:
        return []
    is_own = _takes_inner(trigger)
    theirs = {*trigger.role_names, "difficulty", *(() if is_own else trigger.inner_names)}
    theirs |= set(trigger.outer_names if trigger.roles != {"actor"} else ())
    # A choice such as a type of damage is there for all to see.
    theirs -= {key for key in theirs if key in env.types and env.types[key].choices}

    def is_known(node: Node) -> bool:
        match node:
            case Apply(function=TallyRead(hidden=hidden)):
                return not hidden
            case Apply(function=GroupRead()):
                return False
            case Apply(name=name, arguments=[Local(name=holder)]) if name.startswith(f"{holder}."):
                part = name.removeprefix(f"{holder}.")
                kind = env.types.get(holder)
                if kind == types.RESULT:
                    is_roller = is_own and holder == RESULT
                    return part in (*_SEEN_BY_ALL, *_SEEN_BY_ROLLER * is_roller)
                is_other = kind == types.CHARACTER and holder != "self"
                return part in _SEEN_BY_ALL or not (is_other or holder in theirs)
            case Local(name=name):
                return name not in theirs
        return all(map(is_known, children(node)))

    return [each for each in tests_in(when) if is_known(each.node)]


def _takes_inner(trigger: Trigger) -> bool:
    """Whether it is surely the holder who takes the moment's action, or rolls its check."""
    if trigger.during:
        return trigger.roles == {"target"} and trigger.moment.subject == "action"
    return trigger.roles == {"actor"}
