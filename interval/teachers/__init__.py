"""Teachers: from what the expert said to a belief about every text."""
