"""Restarting a context without losing the place: the digest, the ledger, the link, recall and the fold."""
