"""Light rigs and geometry to shade. Meshes and materials in, images out."""
