"""Sheets for people to read: PDF, HTML and Markdown."""
