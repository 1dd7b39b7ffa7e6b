"""One function for each thing that a user does to a campaign."""
