"""Studies in the admin."""
