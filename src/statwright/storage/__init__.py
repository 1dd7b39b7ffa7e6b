"""The campaign file: storage, history and undo."""
