"""The fold: a conversation replaced by a record of the work, in the place of the host's summary. This is the side of
it that the mod asks: Python chooses the numbers and writes the words, and the mod owns the timing.
"""
