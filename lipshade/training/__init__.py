"""Training of the shipped networks. Needs the torch extra."""
