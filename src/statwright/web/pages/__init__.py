"""The pages. They only read: every change is a request to the API."""

from statwright.web.pages import campaign, characters, forecast, games, odds, tracker

__all__ = ["campaign", "characters", "forecast", "games", "odds", "tracker"]
