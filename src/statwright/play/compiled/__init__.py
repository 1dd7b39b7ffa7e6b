"""Play, compiled for one lineup into functions over a flat array of words.

This is partial evaluation. Whatever cannot change in the fight is worked out now, and each fact
that can is given a word in its fighter's record. What cannot be compiled becomes a `Stop`, so a
program either does what the engine would or says that it cannot.
"""
