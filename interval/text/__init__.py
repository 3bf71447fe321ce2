"""A text as a person sees it: without markup, whatever its letter case, and in words."""
