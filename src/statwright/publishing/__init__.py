"""The web app as static files. `statwright.browser` is the Python that then runs in the page."""
