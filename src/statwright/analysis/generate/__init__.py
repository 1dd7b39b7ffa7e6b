"""Many random legal characters."""
