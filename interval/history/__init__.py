"""What was said: typed events, and the state that they fold into."""
