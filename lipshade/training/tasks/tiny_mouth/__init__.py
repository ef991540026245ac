"""The tiny mouth pass: its network, its examples, its losses and its export."""
