"""The steps of project.yml, and training on one's own data."""
