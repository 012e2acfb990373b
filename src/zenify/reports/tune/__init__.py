"""The changes open to a user, ranked by what each would have saved."""
