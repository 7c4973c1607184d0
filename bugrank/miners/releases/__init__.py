"""Release tags, the branches that releases come from, and which release holds which commit."""
