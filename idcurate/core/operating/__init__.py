"""What runs and watches an installation. See docs/deployment.md."""
