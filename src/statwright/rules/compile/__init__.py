"""From a specification to typed formulas."""
