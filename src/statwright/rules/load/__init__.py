"""From TOML files to one merged specification."""
