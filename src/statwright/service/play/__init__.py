"""What happens at the table: actions, checks, belongings, the fight and its forecast."""
