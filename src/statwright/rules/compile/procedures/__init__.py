"""Read actions, checks and calculators, and what turns set off."""
