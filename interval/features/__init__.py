"""What is known about each text without any answer. The one place that runs a neural model."""
