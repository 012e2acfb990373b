"""What the reports know of past sessions: the reader, its model, and the index that outlives the transcripts."""
