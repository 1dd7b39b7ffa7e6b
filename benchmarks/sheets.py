"""Recomputing a sheet against simpleeval, and play in a campaign of one and of 10,000."""

import math
import tempfile
from pathlib import Path

from simpleeval import SimpleEval

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, time_warm, times
from statwright.character.state import State
from statwright.language import resolved
from statwright.language.syntax import tree


def as_python(node, functions):
    """The same formula in the Python syntax that simpleeval reads."""

    def text(part):
        return as_python(part, functions)

    match node:
        case tree.Constant(value):
            return repr(value)
        case tree.Name(key) | resolved.Stored(key):
            return key.replace(".", "_")
        case resolved.Adjustment():
            return "no_effects"
        case tree.Chain(first, [("+", resolved.Adjustment(source="net"))]):
            # The peer is spared the effects that every value of ours can take.
            return text(first)
        case tree.Chain(first, rest):
            return f"({text(first)}{''.join(f' {sign} {text(term)}' for sign, term in rest)})"
        case tree.Compare(operator, left, right):
            return f"({text(left)} {operator} {text(right)})"
        case tree.Logic(operator, operands):
            return f"({f' {operator} '.join(map(text, operands))})"
        case tree.Unary(operator, operand):
            return f"({operator} {text(operand)})"
        case tree.If(branches, otherwise):
            tests = "".join(f"{text(then)} if {text(test)} else " for test, then in branches)
            return f"({tests}{text(otherwise)})"
        case resolved.Apply(name, function, _, arguments):
            functions[name] = function
            return f"{name}({', '.join(map(text, arguments))})"
        case tree.Call(name, arguments):
            return f"{name}({', '.join(map(text, arguments))})"


def peer_sheet(character):
    state = character.state
    functions = {"min": min, "max": max, "abs": abs, "floor": math.floor}
    formulas = [
        (each.key.replace(".", "_"), source, SimpleEval.parse(source))
        for each in state.program.ordered
        if each.key in state.values and each.role != "input"
        for source in [as_python(each.node, functions)]
    ]
    inputs = {key.replace(".", "_"): value for key, value in state.frame.stored.items()}
    evaluator = SimpleEval(functions=functions)

    def recompute():
        names = evaluator.names = {**inputs, "no_effects": 0}
        for name, source, parsed in formulas:
            names[name] = evaluator.eval(source, previously_parsed=parsed)
        return names

    theirs = recompute()
    assert all(theirs[key.replace(".", "_")] == value for key, value in state.values.items())
    return recompute, len(formulas)


def sheet_table():
    ada = sw.ruleset("bean-me").new("Ada", {"level": 5, "int.dice": "3(3d6)"}, seed=1)
    peer, count = peer_sheet(ada)
    ours, theirs = time_warm(lambda: State(ada.state.rules, ada.record), peer, seconds=1)
    row = [f"Recompute a Bean Me! sheet ({count} formulas)", duration(ours), duration(theirs)]
    return markdown_table(
        ["Work", "Statwright", "simpleeval", "Ratio"], [[*row, times(theirs / ours)]]
    )


def library_table():
    game = sw.ruleset("bean-me")
    ada = game.new("Ada", seed=1)
    works = {
        "`new`, rolled": lambda: game.new("Ada", seed=1),
        "`do damage`": lambda: ada.do("damage", amount=1),
        "`with_effect`": lambda: ada.with_effect("Enlarge", {"str": 2}),
        "`chance`": lambda: ada.chance("avoidance", difficulty=15),
        "`explain`": lambda: ada.explain("hp.max"),
        "`sheet`": ada.sheet,
    }
    timed = zip(works, time_warm(*works.values()), strict=True)
    return markdown_table(["In memory", "Time"], [[name, duration(t)] for name, t in timed])


def campaign_table():
    with tempfile.TemporaryDirectory() as folder:
        small, large = (sw.Campaign(Path(folder, name)) for name in ("small", "large"))
        for campaign in (small, large):
            campaign.new("bean-me", "Ada", seed=1)
        large.copy("Ada", count=9_999)
        works = {
            "`show`": lambda c: c["Ada"].sheet(),
            "`do`, committed to disk": lambda c: c.do("Ada", "grant", {"pool": "hp", "amount": 1}),
        }
        rows = []
        for name, work in works.items():
            one, many = time_warm(lambda w=work: w(small), lambda w=work: w(large), seconds=1)
            rows.append([name, duration(one), duration(many), times(many / one)])
        small.close()
        large.close()
    return markdown_table(["In a campaign", "Of 1", "Of 10,000", "Ratio"], rows)


def main():
    print(setting("simpleeval"), sheet_table(), library_table(), campaign_table(), sep="\n\n")


if __name__ == "__main__":
    main()
