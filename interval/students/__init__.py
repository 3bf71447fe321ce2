"""Students: training one, deciding with it, and exporting it."""
