"""Everything that depends on the photo alone, worked out once per face."""
