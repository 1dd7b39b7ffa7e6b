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
            Entry("new", "authoring", "Start a ruleset file."),
            Entry("check", "authoring", "Find every mistake in a ruleset."),
            Entry("test", "games", "Run a file of worked examples."),
            Entry("add", "authoring", "Store a ruleset in the campaign."),
            Entry("export", "authoring", "Write a ruleset out as one file."),
            Entry("schema", "authoring", "The ruleset format, for an editor."),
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
            Entry("list", "viewing", "List the campaign's characters."),
            Entry("show", "viewing", "Show a character's sheet."),
            Entry("explain", "viewing", "Show how a number came about."),
            Entry("edit", "characters", "Correct what was entered."),
            Entry("add", "belongings", "Add or change a skill, power or item."),
            Entry("drop", "belongings", "Drop a skill, power or item."),
            Entry("track", "belongings", "Keep a number or a pool of your own."),
            Entry("rename", "characters", "Rename a character."),
            Entry("copy", "characters", "Copy a character, once or many times."),
            Entry("remove", "characters", "Remove characters."),
        ],
        "Play": [
            Entry("do", "play", "Take one of the game's actions."),
            Entry("effect", "play", "Put an effect on characters, or end it."),
            Entry("check", "checks", "Roll a check, or get its exact chance."),
            Entry("calc", "checks", "Use one of the game's calculators."),
            Entry("roll", "rolling", "Roll dice."),
            Entry("odds", "odds", "Work out the exact odds of dice."),
            Entry("undo", "history", "Reverse a change."),
            Entry("redo", "history", "Bring back what was undone."),
            Entry("history", "history", "List the changes."),
            Entry("log", "history", "List the checks and rolls."),
        ],
        "Running a game": [
            Entry("fight", "fights", "Keep the turn order and the round."),
            Entry("group", "table", "Name several characters at once, as @group."),
            Entry("settings", "table", "Set this campaign's defaults for new characters."),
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
