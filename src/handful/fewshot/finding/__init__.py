"""Finding taught sounds in long recordings."""
