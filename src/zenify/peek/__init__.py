"""Budgeted views of large files."""
