"""The try-on element for web pages, and the folder that serves it."""
