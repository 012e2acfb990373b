"""Putting zenify into a settings file and taking it out again, as a guest."""
