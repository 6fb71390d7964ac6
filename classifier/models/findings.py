"""What audits and discovery found."""
