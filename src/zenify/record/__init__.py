"""The record, which carries a piece of work across a restart, and recall, which finds what it left out."""
