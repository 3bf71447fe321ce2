"""The two published methods, kept close to their papers for comparison."""
