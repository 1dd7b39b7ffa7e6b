"""A character engine for tabletop role-playing games."""
