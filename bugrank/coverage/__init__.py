"""Coverage reports: their formats, the files that they name, and the lines that ran."""
