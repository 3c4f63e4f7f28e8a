"""Registered architectures and the torch layers behind them."""
