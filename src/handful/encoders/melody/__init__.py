"""What the melody encoders see of a score. Nothing here depends on key or on resolution."""
