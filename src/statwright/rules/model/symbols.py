"""Dice whose faces hold symbols. To the roller each different face is a number of its own."""

from collections.abc import Mapping

from msgspec import Struct

from statwright.language.values import fold

# Far from any face that a numbered die in the same check is likely to show.
FIRST_FACE = 1_000_000


class SymbolDice(Struct, frozen=True):
    # Each kind of die with its faces, and each face with how many it has of each symbol.
    dice: dict[str, tuple[int, ...]]
    faces: dict[int, Mapping[str, int]]

    @property
    def symbols(self) -> set[str]:
        return {symbol for face in self.faces.values() for symbol in face}

    def words(self, face: int) -> str:
        """`success+advantage`, or `blank`. A numbered face is its number."""
        if face not in self.faces:
            return str(face)
        held = (name for name, count in self.faces[face].items() for _ in range(count))
        return "+".join(held) or "blank"

    def face_for(self, words: str, among: tuple[int, ...]) -> int | None:
        wanted = sorted(map(fold, words.split("+")))
        return next((f for f in among if sorted(self.words(f).split("+")) == wanted), None)
