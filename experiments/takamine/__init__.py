"""Takamine and others: forecasts, their reasons, and the evidence for those."""
