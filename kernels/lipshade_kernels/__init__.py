"""Shading maths on arrays, written once for Dr.Jit and NumPy. Knows nothing of faces or files."""
