"""What audits and discovery compute from pictures. See docs/findings.md and docs/new-designs.md."""
