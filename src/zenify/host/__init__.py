"""Claude Code's formats and paths, as measured. A new host version should change this package alone."""
