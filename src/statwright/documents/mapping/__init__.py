"""Read the JSON records of another program, through a mapping that is data."""
