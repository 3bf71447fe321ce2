"""The teacher for tags."""
