"""Characters, groups and creatures: making, finding and removing them."""
