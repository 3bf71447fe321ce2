"""What to ask about: groups of texts, and rules mined around them."""
