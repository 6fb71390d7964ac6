"""Fetch the catalog from the PRADO site, politely and only where the site allows it."""
