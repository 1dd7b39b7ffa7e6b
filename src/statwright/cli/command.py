"""What every command shares: `--campaign`, `--json`, help with an example, and lazy loading.

@command("statwright backup friday.campaign")
@argument.file
def backup_command(file: str) -> None:
    '''Copy the whole campaign.'''
    result = open_campaign().backup(file)
    emit(result, lambda: [f"Saved {file}."])
"""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click
from click import Context, HelpFormatter, Parameter

from statwright.errors import did_you_mean

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from statwright.service.campaign import Campaign
    from statwright.service.session import Session

_Service = TypeVar("_Service", bound="Session")

# Tab completes it as a path. Whatever opens the file says what is wrong with it.
FILE = click.Path(readable=False)


def command(*examples: str, cls: "type[Command] | None" = None) -> Callable[[Any], "Command"]:
    """Make the command NAME from the function `NAME_command`. Its help ends with the examples."""
    return click.command(cls=cls or Command, examples=examples)


def open_campaign(context: Context | None = None) -> "Campaign":
    """The campaign of `--campaign`, STATWRIGHT_CAMPAIGN or the default. It closes by itself."""
    from statwright.service.campaign import Campaign

    return open_service(Campaign, context)


def open_service(service: type[_Service], context: Context | None = None) -> _Service:
    """The same campaign with only one service's operations, which is quicker to start."""
    context = context or click.get_current_context()
    context.with_resource(campaign := service(context.meta.get("campaign")))
    context.meta.setdefault("opened", []).append(campaign)
    return campaign


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


class Command(click.Command):
    """There are no short options, so `-1d4` and `-2` are ordinary arguments."""

    ignore_unknown_options = True

    def __init__(self, *args: Any, examples: Sequence[str], **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.examples = examples
        self.params += [
            _global_option("--json", "Print plain data.", is_flag=True),
            _global_option(
                "--campaign",
                "The campaign file, in place of STATWRIGHT_CAMPAIGN or the default.",
                type=FILE,
                metavar="FILE",
            ),
        ]

    def parse_args(self, ctx: Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        options = ["--help" if arg == "-h" else arg for arg in args[:end]]
        if ctx.resilient_parsing:
            # When Tab is pressed for an option's value, its lack would hide the arguments.
            valued = [p for p in self.params if isinstance(p, click.Option) and not p.is_flag]
            if options and any(options[-1] in each.opts for each in valued):
                options.pop()
        elif self.ignore_unknown_options:
            self._refuse_unknown_options(ctx, options)
            self._refuse_repeated_names(ctx, options)
        return super().parse_args(ctx, options + args[end:])

    def invoke(self, ctx: Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            for campaign in ctx.meta.get("opened", ()):
                if saved := campaign.store.last_saved:
                    step, summary = saved
                    raise click.Abort(f"Step {step} ({summary}) had already been saved.") from None
            raise

    def format_epilog(self, ctx: Context, formatter: HelpFormatter) -> None:
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            formatter.write("".join(f"  {line}\n" for line in self.examples))

    def _refuse_unknown_options(self, ctx: Context, args: list[str]) -> None:
        known = [name for p in self.get_params(ctx) for name in (*p.opts, *p.secondary_opts)]
        for name in (arg.partition("=")[0] for arg in args if re.match("--[a-zA-Z]", arg)):
            if name not in known:
                advice = did_you_mean(name, (each for each in known if each.startswith("--")))
                ctx.fail(f"There is no option called '{name}'.{advice}")

    def _refuse_repeated_names(self, ctx: Context, args: list[str]) -> None:
        """Only the last would count, and someone would be left out with no warning."""
        typed = [arg.partition("=")[0] for arg in args]
        for each in self.params:
            names = each.metavar in ("NAME", "NAMES", "SIDE") and not each.multiple
            if names and typed.count(each.opts[0]) > 1:
                advice = "Where it takes several, put commas between them."
                ctx.fail(f"'{each.opts[0]}' is given twice. {advice}")


class MenuEntry(NamedTuple):
    """A command, which is `<name>_command` in the named module of this package."""

    name: str
    module: str
    summary: str


class LazyGroup(Command, click.Group):
    """Commands in sections. Only the one that runs is imported.

    With no command it calls its `callback`, or else prints its help.
    """

    ignore_unknown_options = False

    def __init__(self, name: str, sections: Mapping[str, Sequence[MenuEntry]], **settings: Any):
        super().__init__(name, invoke_without_command=True, **settings)
        self._sections, self._default_action = sections, self.callback or _print_help
        self.callback = self._run_without_subcommand
        self._entries = {entry.name: entry for each in sections.values() for entry in each}

    def list_commands(self, ctx: Context) -> list[str]:
        return list(self._entries)

    def get_command(self, ctx: Context, cmd_name: str) -> click.Command | None:
        if entry := self._entries.get(cmd_name.lower()):
            module = import_module(f"statwright.cli.commands.{entry.module}")
            found: click.Command = getattr(module, f"{entry.name}_command")
            return found
        if not ctx.resilient_parsing:
            ctx.fail(
                f"There is no command called '{cmd_name}'.{did_you_mean(cmd_name, self._entries)}"
            )
        return None

    def format_commands(self, ctx: Context, formatter: HelpFormatter) -> None:
        widest = max(map(len, self._entries))
        for heading, entries in self._sections.items():
            with formatter.section(heading):
                formatter.write_dl([(each.name.ljust(widest), each.summary) for each in entries])

    def shell_complete(self, ctx: Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        entries = (each for each in self._entries.values() if each.name.startswith(incomplete))
        commands = [CompletionItem(each.name, help=each.summary) for each in entries]
        return commands + click.Command.shell_complete(self, ctx, incomplete)

    def _run_without_subcommand(self) -> None:
        if not click.get_current_context().invoked_subcommand:
            self._default_action()


def _print_help() -> None:
    click.echo(click.get_current_context().get_help())


def _global_option(name: str, about: str, **settings: Any) -> click.Option:
    """An option that may come before or after the command."""
    return click.Option(
        [name], help=about, expose_value=False, callback=_store_in_context, **settings
    )


def _store_in_context(context: Context, option: Parameter, value: Any) -> None:
    if value == "":
        # An unset shell variable must not send a change to the default campaign.
        raise click.BadParameter("it is empty.")
    if value:
        context.meta[str(option.name)] = value
