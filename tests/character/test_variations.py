"""A sheet with trackers or formula effects reuses the game's compiled sheet, to the same result."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statwright.rules.model import variations
from statwright.rules.model.program import Program
from tests.support import GAMES, characters, inline_game


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=15)
@given(data=st.data())
def test_it_gives_what_compiling_the_whole_sheet_would(game_id, data):
    state = data.draw(characters(game_id, most_moves=10)).state
    program, frame = state.program, state.frame._replace(values=dict(state.frame.stored))
    Program(program.definitions, program.types, program.names).compute(frame)
    assert frame.values == state.values


def test_only_the_effect_and_what_it_reads_are_compiled(monkeypatch):
    chain = "\n".join(f'v{n} = "v{n - 1} + 1"' for n in range(1, 50))
    ada = inline_game(f"inputs.v0 = 1\ninputs.luck = 3\n[values]\n{chain}").new("Ada")
    compiled, compile_sheet = [], variations.compile_sheet

    def watched(ordered):
        compiled.extend(each.label for each in ordered)
        return compile_sheet(ordered)

    monkeypatch.setattr(variations, "compile_sheet", watched)
    assert ada.with_effect("Charm", {"v1": "luck * 2"})["v49"] == 56
    assert compiled == ["Luck", "Charm"]
