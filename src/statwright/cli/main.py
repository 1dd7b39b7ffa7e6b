"""The `statwright` program: run one command, and end every fault in a message."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

_INTERRUPTED = 130
# More than a short command makes, nearly all of which it keeps until it ends.
_OBJECTS_BETWEEN_COLLECTIONS = 400_000


def main(args: Sequence[str] | None = None) -> int:
    """The exit status: 0, 1 for a fault, 2 for bad usage, or 130 after Ctrl-C."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    ended: list[int] = []
    if args is None:
        # Registered first, so that it runs after whatever the command's libraries register.
        atexit.register(_exit_without_cleanup, ended)
    try:
        ended.append(_run(args))
    except KeyboardInterrupt:
        ended.append(_INTERRUPTED)
    return ended[0]


def _exit_without_cleanup(ended: list[int]) -> None:
    """Freeing every object, as Python would next, adds a tenth to a short command."""
    for status in ended:
        _discard_unwritten_output()
        os._exit(status)


def _run(args: Sequence[str] | None) -> int:
    # Imported here, so that Ctrl-C is caught from the first moment.
    import click

    from statwright.cli.commands.menu import root
    from statwright.cli.output import OutputError, enable_ascii_fallback, flag_advice, print_error
    from statwright.errors import StatwrightError

    enable_ascii_fallback()
    try:
        return root.main(args, "statwright", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort as abort:
        print_error(f"Interrupted. {abort}".strip())
        return _INTERRUPTED
    except click.UsageError as error:
        advice = f"\nTry '{error.ctx.command_path} --help'." if error.ctx else ""
        print_error(error.format_message() + advice)
        return error.exit_code
    except click.ClickException as error:
        print_error(error.format_message())
    except StatwrightError as error:
        print_error(error.describe(flag_advice))
    except MemoryError:
        print_error("There is not enough memory for that.")
    except (OutputError, OSError) as error:
        print_error(_describe_os_error(error) if isinstance(error, OSError) else str(error))
        _discard_unwritten_output()
    return 1


def _describe_os_error(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}."


def _discard_unwritten_output() -> None:
    """Otherwise Python tries again as it exits, and prints that failure too."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
