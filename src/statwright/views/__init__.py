"""The models that every interface draws: sheets, explanations and reports."""
