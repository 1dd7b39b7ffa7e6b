"""Pure play: procedures, checks, effects and turns over a scene of characters."""
