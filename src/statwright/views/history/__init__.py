"""The history as sentences, worded from what each step stored and never from its summary."""
