"""What `webseam serve` and `webseam mcp --http` share."""
