"""Replays a history as it would have gone under another policy. `replay`, `tune` and `gain` report from this."""
