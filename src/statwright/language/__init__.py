"""One language for dice and formulas: its grammar, tree, types and compiler."""
