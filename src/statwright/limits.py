"""Every stated limit. Past one, the work is refused with a `LimitError` that names it."""

EXPRESSION_LENGTH = 2_000
EXPRESSION_DEPTH = 50

STORED_DIGITS = 30
COMPUTED_DIGITS = 300
NAME_LENGTH = 200
TEXT_LENGTH = 100_000
RULE_TEXT_LENGTH = 4_000

RULESET_BYTES = 1024 * 1024
RULESET_VALUES = 10_000
RULESET_TERMS = 700_000
RULESET_OPTIONS = 100
OVERLAY_DEPTH = 20

# Formula terms that one action may work through, over all of its steps and rounds.
ACTION_TERMS = 80_000_000
# Runs of an action's parts, to find its odds.
ACTION_BRANCHES = 20_000
# Formula terms over all of those runs.
ACTION_ODDS_TERMS = 400_000_000
# Formula terms that compiling the fights of one forecast may work through.
COMPILED_TERMS = 3_000_000
# How far one trigger may set off another.
SET_OFF_DEPTH = 8
# One fighter's turns in a round.
PASSES = 10
COMMAND_DICE = 500_000
CHARACTER_PARTS = 1_000
# How far one entry may grant another that grants another.
GRANT_DEPTH = 10
COPIES = 10_000
# The newest requests whose answers are kept, for when one is sent again.
REMEMBERED_ANSWERS = 1_000
# Browsers that have opened one invitation, and have yet to make a character.
INVITED_AT_ONCE = 200

BACKUP_BYTES = 512 * 1024 * 1024
IMPORT_BYTES = 20 * 1024 * 1024

DIE_SIDES = 1_000_000_000
DICE_MODIFIERS = 20
NAMED_ROLLS = 30
UNROLLED_POOL = 100
# A die is one step when it is rolled, and one more for each modifier of its term.
ROLL_STEPS = 400_000

ODDS_DEPTH = 1_000
ODDS_OUTCOMES = 250_000
# Leaves room for a mean within the 4,300 digits that Python agrees to print.
ODDS_DIGITS = 4_000
# Python hashes integers modulo 2**61 - 1, so longer outcomes could all collide in a dictionary.
ODDS_OUTCOME_DIGITS = 18
ODDS_WRITTEN_DIGITS = 30_000_000
ODDS_STEPS = 10_000_000
ODDS_COMPARED = 12
