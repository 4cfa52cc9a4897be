"""Getting an answer from a server, a command or a recording, and coping when that fails."""
