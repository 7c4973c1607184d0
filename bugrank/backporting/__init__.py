"""What a branch lacks of upstream's fixes: what it has, what affects it, what it would take, and what applies."""
