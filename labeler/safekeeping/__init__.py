"""Know what is stored: check it, back it up and restore it. See docs/backups.md."""
