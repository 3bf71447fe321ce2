"""Measuring a way of teaching, with an expert simulated from gold labels."""
