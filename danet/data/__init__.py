"""Plain data that every other part shares: scans, classes, fields and networks' settings."""
