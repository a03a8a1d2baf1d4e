"""Whatever labels a scan, and what it gives."""
