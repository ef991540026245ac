"""LipAT's corrector and refiner as torch modules, and the layers and pretrained encoders that networks share."""
