"""A game in plain words, for someone who has only the book. It reads the rules as written."""
