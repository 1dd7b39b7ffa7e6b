"""The pages. They only read: every change is a request to the API."""

from statwright.web.pages import bestiary, characters, forecast, games, gm, history, odds, tracker

__all__ = ["bestiary", "characters", "forecast", "games", "gm", "history", "odds", "tracker"]
