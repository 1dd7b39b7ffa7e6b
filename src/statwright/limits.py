"""Every stated limit. Past one, the work is refused with a `LimitError` that names it."""

EXPRESSION_LENGTH = 2_000
EXPRESSION_DEPTH = 50

STORED_DIGITS = 30
COMPUTED_DIGITS = 300
NAME_LENGTH = 200
TEXT_LENGTH = 100_000

RULESET_BYTES = 1024 * 1024
RULESET_VALUES = 10_000
RULESET_TERMS = 600_000
RULESET_OPTIONS = 100
OVERLAY_DEPTH = 20

# Formula terms that one action may work through, over all of its steps and rounds.
ACTION_TERMS = 10_000_000
CHARACTER_PARTS = 1_000
COPIES = 10_000

IMPORT_BYTES = 20 * 1024 * 1024
