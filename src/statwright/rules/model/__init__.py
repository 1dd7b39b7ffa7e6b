"""What compiled rules are made of."""
