"""One module for each command, which builds its document. An option that is None comes from the config."""
