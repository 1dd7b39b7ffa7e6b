"""The objects that the library hands out."""
