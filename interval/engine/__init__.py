"""Keeps what is derived (state, features, teacher, student) in step with the answer log."""
