"""Rulesets: read, overlay, validate and compile."""
