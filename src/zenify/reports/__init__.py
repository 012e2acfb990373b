"""Reports on transcripts, and their index."""
