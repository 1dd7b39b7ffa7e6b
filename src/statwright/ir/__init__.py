"""A small language of 32-bit whole numbers and flat memory, which knows nothing of games.

`expressions` and `statements` are the tree, `builder` writes it, and `wasm` and `python` run it.
"""
