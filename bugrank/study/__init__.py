"""Opening a repository: its config, its issues, its history, and answers from the cache."""
