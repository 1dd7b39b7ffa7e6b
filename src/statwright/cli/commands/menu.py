"""Every command, by audience: the module that defines it, and what it is for."""

import click

from statwright.cli.command import Entry, Menu

rules_command = Menu(
    "rules",
    about="Read the rules of a game, or write your own.",
    example="statwright rules list",
    sections={
        "Reading": [
            Entry("list", "games", "The games that this campaign can play."),
            Entry("show", "games", "A game's inputs, actions, checks and rulings."),
        ],
        "Writing": [
            Entry("new", "ruleset_files", "Start a ruleset file."),
            Entry("check", "ruleset_files", "Find every mistake in a ruleset."),
            Entry("test", "games", "Run a file of worked examples."),
            Entry("add", "ruleset_files", "Store a ruleset in the campaign."),
            Entry("rename", "ruleset_files", "Rename a stored game."),
            Entry("remove", "ruleset_files", "Remove a stored game."),
            Entry("export", "ruleset_files", "Write a ruleset out as one file."),
            Entry("schema", "ruleset_files", "The ruleset format, for an editor."),
        ],
    },
)

root = Menu(
    "statwright",
    about="Character sheets, play and exact odds for tabletop role-playing games.",
    example="statwright demo",
    sections={
        "To begin": [
            Entry("demo", "demo", "See a sample party in each game, in a scratch campaign."),
            Entry("serve", "serve", "Play in the browser."),
            Entry("completion", "completion", "Set up the Tab key in your shell."),
        ],
        "Characters": [
            Entry("new", "characters", "Create a character."),
            Entry("list", "show", "List the campaign's characters."),
            Entry("show", "show", "Show a character's sheet."),
            Entry("explain", "show", "Show how a number came about."),
            Entry("edit", "characters", "Correct what was entered."),
            Entry("add", "entries", "Add or change a skill, power or item."),
            Entry("catalogue", "catalogue", "Browse and search what a game offers."),
            Entry("drop", "entries", "Drop a skill, power or item."),
            Entry("track", "entries", "Keep a number or a pool of your own."),
            Entry("rename", "characters", "Rename a character."),
            Entry("copy", "characters", "Copy a character, once or many times."),
            Entry("remove", "characters", "Remove characters."),
            Entry("restore", "history", "List the removed, or bring one back."),
        ],
        "Play": [
            Entry("do", "play", "Take one of the game's actions."),
            Entry("attack", "play", "Attack, or get the odds of an attack."),
            Entry("rest", "play", "Rest a character or a group."),
            Entry("give", "play", "Hand an item to another character."),
            Entry("effect", "play", "Put an effect on characters, or end it."),
            Entry("check", "checks", "Roll a check, or get its exact chance."),
            Entry("follow", "checks", "Push or improve the last check."),
            Entry("calc", "checks", "Use one of the game's calculators."),
            Entry("roll", "roll", "Roll dice."),
            Entry("odds", "odds", "Work out the exact odds of dice."),
            Entry("undo", "history", "Reverse a change."),
            Entry("redo", "history", "Bring back what was undone."),
            Entry("history", "history", "List the changes."),
            Entry("log", "history", "List the checks and rolls."),
        ],
        "Running a game": [
            Entry("fight", "fights", "Keep the turn order and the round."),
            Entry("forecast", "forecast", "Forecast a fight: who wins, how fast, and who falls."),
            Entry("group", "groups", "Name several characters at once, as @group."),
            Entry("settings", "groups", "Set this campaign's defaults for new characters."),
            Entry("bestiary", "bestiary", "Search the creatures that are kept for later."),
            Entry("spawn", "bestiary", "Bring creatures from the bestiary into play."),
            Entry("generate", "analysis", "Make many characters."),
            Entry("import", "transfer", "Read characters from a file."),
            Entry("export", "transfer", "Write characters or sheets to a file."),
            Entry("backup", "transfer", "Copy the whole campaign."),
        ],
        "Design": [
            Entry("rules", "menu", "Read the rules of a game, or write your own."),
            Entry("optimize", "analysis", "Find the best legal point buy."),
            Entry("convert", "analysis", "Make a character's version in another game."),
            Entry("balance", "analysis", "Report on a game's balance."),
        ],
    },
)
click.version_option(package_name="statwright", message="statwright %(version)s")(root)
