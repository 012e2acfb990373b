"""Auto: the user's choice to restart without being asked, and what that brings about in a session."""
