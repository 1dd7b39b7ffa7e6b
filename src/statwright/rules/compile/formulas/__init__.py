"""Resolve and type one formula."""
