"""Characters into and out of files."""
