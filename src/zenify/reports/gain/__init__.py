"""What the restarts that really happened have saved."""
