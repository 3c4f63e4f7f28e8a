"""An example of extending finspacy. docs/extending.md explains it."""
