"""Say what would settle a problem, in the command line's own terms."""

from statwright.errors import Problem

# The flags that are not named as the library's options are.
_FLAGS = {"formulas": "map", "options": "option"}
_FOR_MISSING: dict[tuple[str, ...], str] = {
    ("character",): "Use --as NAME.",
    ("target",): "Use --on NAME.",
}


def flag_advice(problem: Problem) -> str:
    if remedy := problem.remedy:
        flag = _FLAGS.get(remedy.option, remedy.option).replace("_", "-")
        return remedy.sentence(f"use --{flag} {remedy.choices}".rstrip())
    return _FOR_MISSING.get(problem.missing, "")
