"""Explaining the lines of a batch of hunks: as a change of form, a move, a rewrite or new code.

Matching sees only its `Job`, never the ledger, so batches can be matched side by side in other processes.
"""
