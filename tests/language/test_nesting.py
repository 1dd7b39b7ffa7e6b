"""The deepest expressions work under Python's own recursion limit, from deep in a host's stack."""

import subprocess
import sys
import traceback
from contextlib import suppress

import pytest

import statwright as sw
from statwright.authoring.load import from_text

HOST_FRAMES = 400
# Each wraps what it is given in one more bracket, with how many such brackets are allowed.
SHAPES = {
    "(1+{})": 50,
    "max(1,{})": 50,
    "if({})>0 then 1 else 2": 50,
    "(1+1*-{}[a])": 50,
    "abs(1+1*-{}[a])": 50,
    "({}*1*1*1*1*1*1*1*1+0+0+0+0+0+0+0+0+0+0+0)": 49,
    "(if 1<0or 1>0and not 1<1+1*-{}[a]then 1else 2)": 44,
}
DICE_SHAPES = {
    **SHAPES,
    "1d(1+0*{})": 50,
    "(0or 1and not 1<1+1*-{}[a])": 50,
    "(0or 1and not 1+1*-{}[a]not in(0,))": 49,
}


def nested(shape, core):
    for _ in range(DICE_SHAPES[shape]):
        core = shape.format(core)
    return core


def from_deep_in_a_host(work):
    def descend(frames):
        return descend(frames - 1) if frames else work()

    before = sys.getrecursionlimit()
    # Hypothesis and other plug-ins may have raised it.
    sys.setrecursionlimit(1_000)
    try:
        return descend(HOST_FRAMES - len(traceback.extract_stack()))
    finally:
        sys.setrecursionlimit(before)


@pytest.mark.parametrize("shape", DICE_SHAPES)
def test_the_deepest_dice(shape):
    text = nested(shape, "1d2")

    def work():
        rolled, odds = sw.roll(text), sw.odds(text)
        assert odds.exactly(rolled.total) > 0
        assert str(rolled).endswith(str(rolled.total)) or rolled.total in (0, 1)
        assert sw.plain(rolled) and sw.plain(odds)

    from_deep_in_a_host(work)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_deepest_ruleset(shape):
    formula, expected = nested(shape, "x"), sw.roll(nested(shape, "1")).total
    text = f"""
        format = 1
        inputs.x = 1
        values.v = "{formula}"
        actions.act.set.x = "{formula}"
        methods.roll = {{ scores = "x", roll = "1d1" }}
    """

    def work():
        game = from_text(text, "deep.toml")
        ada = game.new("Ada")
        assert ada["v"] == ada.evaluate(formula) == ada.do("act")["x"] == expected
        assert ada.with_effect("Twice", {"v": formula})["v"] == 2 * expected
        assert str(expected) in str(ada.explain("v"))
        assert sw.plain(ada.explain("v")) and sw.plain(ada.sheet()) and sw.plain(game.overview())
        assert [each["v"] for each in sw.generate(game, 1, require=["v == v"])] == [expected]
        # With a character's values in it, the same text may be a level too deep.
        with suppress(sw.ExpressionError):
            assert ada.odds(nested(shape, "1d1")).mean == expected
            assert ada.roll(nested(shape, "1d1")).total == expected

    from_deep_in_a_host(work)


def test_a_fault_deep_down_reaches_the_caller():
    with pytest.raises(sw.ExpressionError, match=r"[Dd]ivi"):
        from_deep_in_a_host(lambda: sw.roll(nested("(1+1*-{}[a])", "1d2/0")))


def test_the_host_is_left_as_it_was_found():
    program = """if True:
        import gc, sys
        sys.setrecursionlimit = gc.disable = gc.set_threshold = gc.freeze = None
        import statwright as sw
        from statwright.authoring.load import bundled_ids, from_text
        from_text(f'format = 1\\nextends = "{bundled_ids()[0]}"', "mine.toml").new("Ada").sheet()
        sw.Campaign, sw.odds("2d6")
    """
    subprocess.run([sys.executable, "-c", program], check=True)
