"""Every command, by audience: the module that defines it, and what it is for."""

import click

from statwright.cli.command import LazyGroup, MenuEntry

rules_command = LazyGroup(
    "rules",
    help="Read the rules of a game, or write your own.",
    examples=["statwright rules list"],
    sections={
        "Reading": [
            MenuEntry("list", "games", "The games that this campaign can play."),
            MenuEntry("show", "games", "A game's inputs, actions, checks and rulings."),
        ],
        "Writing": [
            MenuEntry("new", "ruleset_files", "Start a ruleset file."),
            MenuEntry("check", "ruleset_files", "Find every mistake in a ruleset."),
            MenuEntry("test", "games", "Run a file of worked examples."),
            MenuEntry("add", "ruleset_files", "Store a ruleset in the campaign."),
            MenuEntry("rename", "ruleset_files", "Rename a stored game."),
            MenuEntry("remove", "ruleset_files", "Remove a stored game."),
            MenuEntry("export", "ruleset_files", "Write a ruleset out as one file."),
            MenuEntry("book", "ruleset_files", "Write a rulebook to play from."),
            MenuEntry("schema", "ruleset_files", "The ruleset format, for an editor."),
        ],
    },
)

root = LazyGroup(
    "statwright",
    help="Character sheets, play and exact odds for tabletop role-playing games.",
    examples=["statwright demo"],
    sections={
        "To begin": [
            MenuEntry("demo", "demo", "See a sample party in each game, in a scratch campaign."),
            MenuEntry("serve", "serve", "Play in the browser."),
            MenuEntry("completion", "completion", "Set up the Tab key in your shell."),
        ],
        "Characters": [
            MenuEntry("new", "characters", "Create a character."),
            MenuEntry("list", "show", "List the campaign's characters."),
            MenuEntry("show", "show", "Show a character's sheet."),
            MenuEntry("explain", "show", "Show how a number came about."),
            MenuEntry("edit", "characters", "Correct what was entered."),
            MenuEntry("add", "entries", "Add or change a skill, power or item."),
            MenuEntry("catalogue", "catalogue", "Browse and search what a game offers."),
            MenuEntry("drop", "entries", "Drop a skill, power or item."),
            MenuEntry("track", "entries", "Keep a number or a pool of your own."),
            MenuEntry("rename", "characters", "Rename a character."),
            MenuEntry("copy", "characters", "Copy a character, once or many times."),
            MenuEntry("remove", "characters", "Remove characters."),
            MenuEntry("restore", "history", "List the removed, or bring one back."),
        ],
        "Play": [
            MenuEntry("do", "play", "Take one of the game's actions."),
            MenuEntry("attack", "play", "Attack, or get the odds of an attack."),
            MenuEntry("rest", "play", "Rest a character or a group."),
            MenuEntry("give", "play", "Hand an item to another character."),
            MenuEntry("effect", "play", "Put an effect on characters, or end it."),
            MenuEntry("check", "checks", "Roll a check, or get its exact chance."),
            MenuEntry("follow", "checks", "Take a reaction, or push the last check."),
            MenuEntry("always", "checks", "Take a reaction without being asked."),
            MenuEntry("recharge", "table", "Give back a move's charges."),
            MenuEntry("calc", "checks", "Use one of the game's calculators."),
            MenuEntry("roll", "roll", "Roll dice."),
            MenuEntry("odds", "odds", "Work out the exact odds of dice."),
            MenuEntry("undo", "history", "Reverse a change."),
            MenuEntry("redo", "history", "Bring back what was undone."),
            MenuEntry("history", "history", "List the changes."),
            MenuEntry("log", "history", "List the checks and rolls."),
        ],
        "Running a game": [
            MenuEntry("fight", "fights", "Keep the turn order and the round."),
            MenuEntry("table", "table", "Show or set the table's values, and each side's."),
            MenuEntry(
                "forecast", "forecast", "Forecast a fight: who wins, how fast, and who falls."
            ),
            MenuEntry("group", "groups", "Name several characters at once, as @group."),
            MenuEntry("settings", "groups", "Set this campaign's defaults for new characters."),
            MenuEntry("bestiary", "bestiary", "Search the creatures that are kept for later."),
            MenuEntry("spawn", "bestiary", "Bring creatures from the bestiary into play."),
            MenuEntry("generate", "analysis", "Make many characters."),
            MenuEntry("import", "transfer", "Read characters from a file."),
            MenuEntry("export", "transfer", "Write characters or sheets to a file."),
            MenuEntry("backup", "transfer", "Copy the whole campaign."),
        ],
        "Design": [
            MenuEntry("rules", "menu", "Read the rules of a game, or write your own."),
            MenuEntry("publish", "publish", "Make a site where anyone can play, with no server."),
            MenuEntry("optimize", "analysis", "Find the best legal point buy."),
            MenuEntry("convert", "analysis", "Make a character's version in another game."),
            MenuEntry("balance", "analysis", "Report on a game's balance."),
        ],
    },
)
click.version_option(package_name="statwright", message="statwright %(version)s")(root)
