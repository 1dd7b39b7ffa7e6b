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
# The input that holds free text.
NOTES = "notes"
# In formulas: the one who acts, and the start of what is the other side's in a check.
SELF = "self"
OPPONENT = "opponent."
# The parameter that picks a follow-up.
THEN = "then"
