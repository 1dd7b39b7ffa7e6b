"""The odds of expressions that read pools or name their rolls.

A reading is a number taken from a pool, such as `count(p, this > 4)` or `best(p)`.
"""
