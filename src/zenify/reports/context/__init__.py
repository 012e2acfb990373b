"""What occupies a session's context."""
