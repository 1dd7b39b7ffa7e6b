"""Games and their characters: creation, play, explanations and the sheet."""
