"""Judging a change: find the base, split the range into changes, judge each, and add the notes."""
