"""Generate, optimize, balance and convert. NumPy is loaded on first use."""
