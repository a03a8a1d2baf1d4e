"""What panels, charts and views share."""
