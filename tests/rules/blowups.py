"""Small files that stand for vast work. `python -m tests.rules.blowups NAME...` tries each."""

import resource
import sys

import statwright as sw
from benchmarks.loading import long_formulas
from statwright.authoring.load import from_text
from tests.rules.exercise import exercise


def lines(pattern, count):
    """The pattern once for each number: `@` is the number, and `^` the one before."""
    return "".join(
        pattern.replace("@", str(n)).replace("^", str(n - 1)) + "\n" for n in range(1, count + 1)
    )


def tagged(count):
    return lines('inputs.a@ = { default = 1, min = 0, tags = "all" }', count)


def listed(pattern, count):
    return f"[{lines(pattern + ',', count)}]\n"


TOO_MUCH = "at most 700,000 terms"
WORKS = "works"
ATTACK = '[actions.attack]\nparams.foe.type = "character"\n'

# Each has its text, and words from the refusal.
BLOWUPS = {
    "squaring": ("values.a0 = 99\n" + lines('values.a@ = "a^ * a^"', 99), "at most 300 digits"),
    "fractions": ('values.a0 = "1/3"\n' + lines('values.a@ = "a^ * a^"', 99), "at most 300 digits"),
    "hexadecimal": ("values.a = 0x" + "f" * 500_000, "at most 30 digits"),
    "decimal": ("values.a = " + "9" * 500_000, "over 30 digits"),
    "doubling text": (
        'values.a0.text = "ha"\n' + lines('values.a@.text = "{a^}{a^}"', 99),
        "at most 4,000 characters",
    ),
    "doubling lists": (
        "values.a0 = 1\n" + lines('values.a@ = { formula = "(a^, a^)", hidden = true }', 99),
        "cannot hold other lists",
    ),
    "doubling lets": (
        "[calculators.c]\ngives.a0 = 1\n" + lines('gives.a@ = "(a^, a^)"', 99),
        "cannot hold other lists",
    ),
    "long labels": (f'kinds.k.label = "{"x" * 500_000}"', "at most 200 characters"),
    "kinds": (
        lines("kinds.k.values.v@ = 1", 9000)
        + lines('stats.s@ = { kind = "k", values.x = 1 }', 9000),
        TOO_MUCH,
    ),
    "chained kinds": (
        "kinds.k0.formula = 1\n" + lines('kinds.k@ = "k^"', 5000) + 'stats.s = "k5000"',
        "At most 20",
    ),
    "shared": (
        lines("shared.s.params.p@ = 1", 9000) + lines('actions.a@.uses = "s"', 9000),
        TOO_MUCH,
    ),
    "repeated shared": (
        lines("shared.s.params.p@ = 1", 9000) + "actions.a.uses = " + listed('"s"', 90_000),
        TOO_MUCH,
    ),
    "lets": ("[actions.a.let]\n" + lines("v@ = 1", 80_000), TOO_MUCH),
    "options": (tagged(9000) + lines("options.o@ = {}", 100), TOO_MUCH),
    "large options": (
        tagged(500) + lines("options.o@.values.v = '" + "+".join(["sum(all)"] * 200) + "'", 100),
        TOO_MUCH,
    ),
    "many options": (lines("options.o@ = {}", 9000), "at most 100 options"),
    "options over tables": (
        "[tables.t]\n" + lines("@ = 1", 90_000) + lines("[options.o@]", 100),
        TOO_MUCH,
    ),
    "nested sums": (tagged(100) + 'values.v = "' + "sum(all, " * 9 + "1" + ")" * 9 + '"', TOO_MUCH),
    "entry values": (
        "lists.l.values.v0 = 1\n" + lines('lists.l.values.v@ = "v^ + v^"', 24),
        TOO_MUCH,
    ),
    "deep entry values": (
        "lists.l.values.v0 = 1\n" + lines('lists.l.values.v@ = "v^"', 5000),
        "nested too deeply",
    ),
    "long choices": (
        "lists.l.values.v0 = 1\n"
        + lines('lists.l.values.v@ = "' + "if active then 1 else " * 80 + 'v^"', 20),
        "nested too deeply",
    ),
    "picks": (tagged(5000) + lines('actions.a.params.p@.of = "all"', 5000), TOO_MUCH),
    "limits": (tagged(5000) + lines('limits.l@ = { each = "all", that = true }', 5000), TOO_MUCH),
    "methods": (tagged(5000) + lines('methods.m@.scores = "all"', 5000), TOO_MUCH),
    "defaults": (tagged(5000) + "defaults.all = 1\n" + lines("methods.m@ = {}", 5000), TOO_MUCH),
    "layout": (tagged(5000) + lines('layout.s@ = "all"', 5000), TOO_MUCH),
    "steps": (
        tagged(5000) + '[actions.a.steps.s]\neach = "all"\n' + lines('set.a@ = "it"', 5000),
        TOO_MUCH,
    ),
    "words": (
        lines("tables.t.r@ = 1", 9000)
        + 'inputs.i.choices_from = "t"\n'
        + lines('inputs.i.named.w@ = "R9000"', 9000),
        TOO_MUCH,
    ),
    "removals": (tagged(9000) + "options.o.remove = " + listed('"inputs.a@"', 9000), TOO_MUCH),
    "brackets": ("tables.t.r = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    "braces": ("tables.t = " + "{r=" * 5000 + "1" + "}" * 5000, "nested too deeply"),
    "dotted key": ("tables" + ".a" * 300_000 + " = 1", "at most 32 parts"),
    "quoted dotted key": ("[tables" + ' . \'a\'."\\""' * 50_000 + "]", "at most 32 parts"),
    "parentheses": ('values.v = "' + "(" * 900 + "1" + ")" * 900 + '"', "50 levels"),
    "chain of actions": (
        "actions.a0.says = 'Done'\n" + lines('actions.a@.steps.s.do = "a^"', 5000),
        "At most 20 actions",
    ),
    "extends": ("extends = " + listed('"vers"', 100_000), "at most 20 files"),
    "patterns": (
        'inputs.i.notation.n.pattern = "{a:dice}{b:dice}{c:dice}{d:dice}!"',
        "2 of them for dice",
    ),
    "many patterns": (
        lines('inputs.i.notation.n@.pattern = "{a}{b}{c}{d}!@"', 9000),
        "at most 10 notations",
    ),
    "near misses": (lines(f'values.{"ab" * 60}@ = "{"ba" * 60}"', 3000), "and perhaps more"),
    "one mistake many times": (
        'kinds.k.formula = "nothing"\n' + lines('stats.stat@ = "k"', 9000),
        "and perhaps more",
    ),
    "many loops": (lines('values.a@ = "a@"', 9000), "and perhaps more"),
    "values": (lines("values.a@ = 1", 10_001), "at most 10,000 values"),
    "huge table": ("values.v = 't(7)'\n[tables.t]\n" + lines("@ = 1", 90_000), WORKS),
    "unions of texts": (
        lines("values.v@ = \"if true then t(1) else '@'\"", 5000)
        + "[tables.t]\n"
        + lines("@='t@'", 40_000),
        WORKS,
    ),
    "a megabyte of formulas": (long_formulas(5000), WORKS),
    "long chain": ("inputs.a0 = 1\n" + lines('values.a@ = "a^ + 1"', 5000), WORKS),
    "doubling actions": (
        "actions.a0.says = 'Done'\n"
        + lines('actions.a@.steps = { s.do = "a^", t.do = "a^", u.do = "a^" }', 19),
        WORKS,
    ),
    "endless rounds": (
        'inputs.n = 0\n[actions.end_round]\nparams.rounds = 999999999999\nset.n = "n + 1"',
        WORKS,
    ),
    "squaring in play": (
        'inputs.n = 9\n[actions.end_round]\nparams.rounds = 999\nset.n = "n * n"',
        WORKS,
    ),
    "wide ranges": (
        'inputs.n = 0\n[methods.m]\nscores = "n"\nmin = 0\n'
        'max = 999999999999\ncost = "score"\nbudget = 5',
        WORKS,
    ),
    "heavy rolls": (tagged(3000) + 'methods.m = { scores = "all", roll = "300000d6" }', WORKS),
    "heavy odds": (
        'checks.c = { params.n = 1, dice = "(n)d20kh10", target = 9 }\n'
        + lines('calculators.c.gives.v@ = "chance(c, n=100 + @)"', 2000),
        WORKS,
    ),
    "huge catalogue": (
        "inputs.n = 0\n[lists.gear.catalogue]\n" + lines("i@.changes.n = @", 5000),
        WORKS,
    ),
    "mesh of grants": (
        "[lists.gear.catalogue]\n" + lines("i@.grants = " + listed('"gear.i@"', 150), 150),
        WORKS,
    ),
    "effects that set each other off": (
        lines('effects.e@.start_turn.steps.s.do = "end_round"', 300)
        + lines('fight.start_turn.steps.s@.effect = "e@"', 300),
        WORKS,
    ),
    "odds over a large sheet": (
        "inputs.n = 0\n" + lines('values.v@ = "n + @"', 5000) + ATTACK + 'set.foe.n = "d10000"',
        WORKS,
    ),
    "odds of long actions": (
        'inputs.n = 0\nactions.end_round.set.n = "n + 1"\n'
        + ATTACK
        + 'steps.s = { do = "end_round", with.rounds = "d5000" }',
        WORKS,
    ),
}


def outcome(name):
    try:
        game = from_text(f"format = 1\n{BLOWUPS[name][0]}", "stranger.toml")
    except sw.StatwrightError as error:
        return " ".join(str(error).split())
    return WORKS if exercise(game, most=5) else "nothing could be done"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    for name in sys.argv[1:]:
        print(outcome(name), flush=True)
