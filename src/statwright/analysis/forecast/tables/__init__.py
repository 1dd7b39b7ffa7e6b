"""Play many fights at once by looking up what has been rehearsed."""
