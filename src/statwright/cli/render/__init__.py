"""Results as lines for the terminal."""
