"""Every feature, timed through command, API and page."""
