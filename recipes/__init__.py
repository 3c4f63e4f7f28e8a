"""What builds the shipped weights. None of it is in the wheel."""
