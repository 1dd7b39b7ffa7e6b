"""One character: its stored record, and the values that follow from it."""
