"""Load, validate and test a designer's ruleset."""
