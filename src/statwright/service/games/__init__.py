"""The games that a campaign plays, and its settings for each."""
