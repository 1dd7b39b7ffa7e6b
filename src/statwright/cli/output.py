"""The only way to the terminal: results, JSON, errors and progress."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from statwright.cli.command import wants_json
from statwright.cli.render.text import STYLE_CODES, UNSTYLED, wrap
from statwright.errors import Problem
from statwright.language.values import plain

_CONTROLS = {code: "�" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}
_WITHOUT_COLOR = _CONTROLS | UNSTYLED
_WITH_COLOR = _WITHOUT_COLOR | {ord(mark): f"\x1b[{code}m" for mark, code in STYLE_CODES.items()}
_ASCII_FALLBACKS = dict(zip("─│┼█▌░═●▲▼▶·–−×↑↓", "-|+#|.=*^v>---x^v", strict=True))
_ASCII_FALLBACKS |= {"→": "->", "…": "..."}
# The flags that are not named as the library's options are.
_FLAGS = {"formulas": "map", "options": "option"}
_ADVICE_FOR_MISSING: dict[tuple[str, ...], str] = {
    ("character",): "Use --as NAME.",
    ("target",): "Use --on NAME.",
}


class OutputError(Exception):
    """Standard output cannot be written, though the command itself was carried out."""


def emit(data: object, lines: Callable[[], Iterable[str]]) -> None:
    """A command's result: `data` under `--json`, and otherwise what `lines` gives."""
    if wants_json():
        import json

        print_lines(json.dumps(plain(data), indent=2))
    else:
        print_lines(*lines())


def print_lines(*lines: str) -> None:
    """Print lines as they are."""
    try:
        _write(lines, sys.stdout)
    except BrokenPipeError:
        raise
    except OSError as error:
        done = "The command was carried out, but its output cannot be written"
        raise OutputError(f"{done}: {error.strerror}.") from None


def print_error(message: str) -> None:
    """Print to standard error. Lines are wrapped only for a terminal, so that logs can be read."""
    if sys.stderr is None:
        return
    lines = message.split("\n")
    if sys.stderr.isatty():
        lines = [part for line in lines for part in wrap(line, rest="  " * line.startswith("- "))]
    with suppress(OSError):
        _write(lines, sys.stderr)


def flag_advice(problem: Problem) -> str:
    """A sentence that names the flag which would settle the problem, if there is one."""
    if remedy := problem.remedy:
        flag = _FLAGS.get(remedy.option, remedy.option).replace("_", "-")
        return remedy.sentence(f"use --{flag} {remedy.choices}".rstrip())
    return _ADVICE_FOR_MISSING.get(problem.missing, "")


def _write(lines: Iterable[str], stream: TextIO) -> None:
    colored = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = "".join(f"{line}\n" for line in lines)
    # Click takes the styles out again unless the stream is a terminal.
    click.echo(text.translate(_WITH_COLOR if colored else _WITHOUT_COLOR), stream, nl=False)


def enable_ascii_fallback() -> None:
    """Where a stream cannot encode a character, it gets the nearest in ASCII."""
    codecs.register_error("stand-in", _ascii_fallback)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")


def _ascii_fallback(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_ASCII_FALLBACKS.get(letter, "?") for letter in letters), error.end


@contextmanager
def progress_bar(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal.

    Call the result as rich's `Progress.update`: with `advance`, `completed` or `total`.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda **_: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label.translate(_WITHOUT_COLOR)), total=total)
        yield lambda **change: bar.update(task, **change)
