"""Find and read a machine-readable zone. See docs/reading.md."""
