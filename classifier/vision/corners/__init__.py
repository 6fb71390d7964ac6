"""Find any document's corners with a small network, whatever its design."""
