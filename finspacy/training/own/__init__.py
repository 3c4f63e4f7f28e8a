"""Training one component on a user's own data. docs/own-data.md is the manual."""
