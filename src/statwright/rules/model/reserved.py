"""The names in a ruleset that mean something to the engine. No game has to use any of them."""

# Actions: the one that `attack` takes, the one that `rest` takes, and what a round sets off.
ATTACK = "attack"
REST = "rest"
END_ROUND = "end_round"
# The check that orders a fight.
INITIATIVE = "initiative"
# The list of what is carried and worn, and the field that makes an entry a pile.
GEAR = "gear"
QUANTITY = "quantity"
# The field with which an entry names the parts of a turn that its moves take.
TAKES = "takes"
# The field with which an entry says what of it the rules leave out.
NOT_PLAYED = "not_played"
# The input that holds free text.
NOTES = "notes"
# In formulas: the one who acts, and the start of what is the other side's in a check.
SELF = "self"
OPPONENT = "opponent."
# In a trigger's formulas: who does what sets it off, to whom, and how a check came out.
ACTOR, TARGET, RESULT = "actor", "target", "result"
# Of a character in an action: whether they are out of the fight.
OUT = "out"
# The groups of fighters that a formula or a step can go over.
GROUPS = ("allies", "foes", "side")
# Whose values those are that belong to no character, as in `table.fear`.
TALLY_OWNERS = ("side", "fight", "table")
ROUND = "fight.round"
# The start of the name by which a trigger knows a shared part.
SHARED = "shared."
# The local through which a formula reads those, and the table's values. Nobody can type it.
SCENE = ":scene"
# The parameter that picks a follow-up.
THEN = "then"
