"""Rendering a whole catalogue on a folder of photos."""
