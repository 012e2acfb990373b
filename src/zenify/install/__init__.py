"""Changing a user's files, and changing them back: settings, skills, the mod, and the plugin's own set-up."""
