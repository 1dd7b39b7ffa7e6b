"""Play fights. One loop runs over the compiled rules or the engine's, and is sampled or solved."""
