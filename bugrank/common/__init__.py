"""What every floor shares: errors, settings, tables, the cache and wording."""
