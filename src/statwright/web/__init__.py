"""The web app. Pages and dialogs only read; every change goes through the JSON API."""
