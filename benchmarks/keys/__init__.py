"""Keys saved: retyping what real commits added."""
