"""Rolling and exact distributions."""
