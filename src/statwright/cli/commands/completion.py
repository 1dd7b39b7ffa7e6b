"""Tab completion: a few lines for each shell, which hand the line being typed back to us.

Click's own scripts split words at `=` and `@`, and leave names with spaces unquoted.
"""

import re
import shlex

import click
from click.shell_completion import ShellComplete

from statwright.cli import option
from statwright.cli.command import command
from statwright.cli.commands.menu import root
from statwright.cli.output import emit, print_lines

# Asked about a line, the program prints the candidates, or fails if a file's name belongs there.
_SCRIPTS = {
    "bash": """\
_statwright() {
    local found
    COMPREPLY=()
    if ! found=$(statwright completion bash --line="${COMP_LINE:0:COMP_POINT}" --word="$2"); then
        compopt -o default
    elif [[ $found ]]; then
        while IFS= read -r; do COMPREPLY+=("$REPLY"); done <<< "$found"
        if [[ ${COMPREPLY[0]} == *= ]]; then compopt -o nospace; fi
    fi
}
complete -F _statwright statwright""",
    "zsh": """\
_statwright() {
    local found
    found=$(statwright completion zsh --line="${(j: :)words[1,CURRENT]}") || { _files; return }
    local -a all=(${(f)found})
    compadd -M 'm:{a-zA-Z}={A-Za-z}' -S '' -- ${(M)all:#*=}
    compadd -M 'm:{a-zA-Z}={A-Za-z}' -- ${all:#*=}
}
compdef _statwright statwright""",
    "fish": """\
function _statwright
    statwright completion fish --line=(commandline -cp | string collect)
    or __fish_complete_path (commandline -ct)
end
complete --command statwright --no-files --arguments '(_statwright)'""",
}


@command(
    'eval "$(statwright completion bash)"    # in ~/.bashrc',
    'eval "$(statwright completion zsh)"     # in ~/.zshrc, after compinit',
    "statwright completion fish | source     # in config.fish",
)
@click.argument("shell", type=option.one_of(list(_SCRIPTS)))
@click.option("--line", hidden=True)
@click.option("--word", hidden=True)
def completion_command(shell: str, line: str | None, word: str | None) -> None:
    """Print the lines that make Tab complete commands, names, actions, keys and choices."""
    if line is None:
        emit({"shell": shell, "script": _SCRIPTS[shell]}, _SCRIPTS[shell].splitlines)
        return
    (*earlier, typed), quote = _split_command_line(line)
    found = ShellComplete(root, {}, "statwright", "").get_completions(earlier[1:], typed)
    # A slash or a leading dot starts a path wherever it is typed, such as a ruleset's.
    if any(each.type != "plain" for each in found) or re.match(r"[.~]|[^=]*/", typed):
        click.get_current_context().exit(1)
    option = "".join(re.findall("^--[a-z-]+=", typed))
    candidates = [option + each.value for each in found]
    if word is not None:
        # Bash replaces only what follows the last `=` or quote, and inserts it as it stands.
        kept = len(typed) - len(_split_command_line(quote + word)[0][-1])
        candidates = [_escape_for_bash(each[kept:], quote) for each in candidates]
    print_lines(*candidates)


def _split_command_line(line: str) -> tuple[list[str], str]:
    """The words, ending with the one being typed, and the quote that is still open."""
    for quote in ("", '"', "'"):
        try:
            *earlier, last = shlex.split(f"{line}_{quote}")
        except ValueError:
            continue
        return [*earlier, last[:-1]], quote
    raise AssertionError("One of the quotes closes any line.")


def _escape_for_bash(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("'", r"'\''")
    return re.sub(r'["$`\\]' if quote else r"[^\w@=,./+-]", r"\\\g<0>", text)
