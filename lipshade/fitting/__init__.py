"""The lipstick that a picture shows."""
