"""The odds of what is read from pools and named rolls."""
