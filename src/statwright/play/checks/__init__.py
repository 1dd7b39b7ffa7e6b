"""A check: prepared from what was typed, then rolled or given its exact chance."""
