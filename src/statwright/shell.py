"""Write a command for the user's own shell, so that it can be pasted.

On Windows that is PowerShell or the Command Prompt, and both read what is quoted here.
"""

import os
import re
import shlex
import sys

_BARE_ON_WINDOWS = re.compile(r"[\w+=:./\\*-]+")


def quote(word: str) -> str:
    if not _on_windows():
        return shlex.quote(word)
    return word if _BARE_ON_WINDOWS.fullmatch(word) else '"' + word.replace('"', '""') + '"'


def set_variable_commands(variable: str, value: str) -> dict[str, str]:
    """The line that sets an environment variable, by shell where the user may have either."""
    if not _on_windows():
        return {"": f"export {variable}={shlex.quote(value)}"}
    literal = value.replace("'", "''")
    return {
        "PowerShell": f"$env:{variable} = '{literal}'",
        "Command Prompt": f'set "{variable}={value}"',
    }


def _on_windows() -> bool:
    """Git Bash and similar shells set SHELL, and quote as POSIX does."""
    return sys.platform == "win32" and "SHELL" not in os.environ
