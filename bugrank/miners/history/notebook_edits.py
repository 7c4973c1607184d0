"""A log in which a notebook is its code cells: their size, and no edit where they stay the same."""

from dataclasses import replace

import numpy as np

from bugrank.common.globs import Globs
from bugrank.common.settings import Settings
from bugrank.extractors.notebooks import is_notebook
from bugrank.miners.git.blobs import ContentReader
from bugrank.miners.history.log import Log
from bugrank.miners.history.roles import Role, conventional_role


def with_notebooks_as_code(log: Log, reader: ContentReader, settings: Settings) -> Log:
    """Read every version of the notebooks that can be ranked. Those among docs and examples are often huge."""
    included = Globs(settings.include)
    notebooks = [
        number
        for number, path in enumerate(log.paths)
        if is_notebook(path) and (conventional_role(path) is Role.PRODUCT or included.match(path))
    ]
    if not notebooks:
        return log
    edits = log.edits
    # By path and newest first, as packs store their deltas.
    chosen = np.flatnonzero(np.isin(edits.new_path, notebooks))[::-1]
    chosen = chosen[np.argsort(edits.new_path[chosen], kind="stable")].tolist()
    code = reader.notebook_code(blob for edit in chosen for blob in reversed(log.blobs(edit)) if blob)
    old_size, new_size, edited = edits.old_size.copy(), edits.new_size.copy(), edits.edited.copy()
    for edit in chosen:
        old, new = (code.get(blob) for blob in log.blobs(edit))
        if old:
            old_size[edit] = old.size
        if new:
            new_size[edit] = new.size
        if old and old == new:
            edited[edit] = False
    return replace(log, edits=replace(edits, old_size=old_size, new_size=new_size, edited=edited))
