"""Lipstick on moving pictures: a tracker, video files, and the camera."""
