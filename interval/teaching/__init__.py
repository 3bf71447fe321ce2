"""Sessions, the choice of the next query, and keeping what is derived up to date."""
