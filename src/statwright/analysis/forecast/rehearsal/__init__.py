"""Learn from the real engine what each move and each moment does to a fighter."""
