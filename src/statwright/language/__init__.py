"""One language for dice and formulas: its grammar, tree, types and compiler."""

import sys

# Trees are walked by recursion, at several frames a node. `limits` bounds their depth, but the
# deepest allowed tree needs more than Python's default of 1,000 frames.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 6_000))
