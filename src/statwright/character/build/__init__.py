"""Create a character, and judge whether it is legal."""
