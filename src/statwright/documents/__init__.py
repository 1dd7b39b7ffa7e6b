"""Files and charts."""
