"""A check's chances, laid out to be read."""

from fractions import Fraction

from msgspec import Struct


class ChanceTable(Struct):
    # The check's key, with `.grades` after it for a table of grades.
    key: str
    label: str
    # What the rows' headings are.
    corner: str
    # Difficulties or grades. There are none if the check has no chance to give.
    columns: list[str]
    rows: list[tuple[str, list[Fraction | None]]]
    # What was assumed, or why there are no chances.
    note: str = ""

    @staticmethod
    def percent(chance: Fraction | None) -> str:
        """A whole percentage, which is 0 or 100 only where that is certain."""
        if chance is None:
            return "–"
        whole = int(100 * chance + Fraction(1, 2))
        near = {0: "<1%", 100: ">99%"} if 0 < chance < 1 else {}
        return near.get(whole, f"{whole}%")
