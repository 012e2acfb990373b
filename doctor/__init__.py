"""What every session loads, what it costs, and whether zenify is running."""
