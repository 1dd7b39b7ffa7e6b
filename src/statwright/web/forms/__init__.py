"""What forms ask for, and how a browser is questioned or refused."""
