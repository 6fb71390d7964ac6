"""Erase scans with all that was made from them. See docs/privacy.md."""
