"""What a link lets a player see and do."""
