"""A page on which to try lipsticks."""
