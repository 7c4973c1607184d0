"""One change to some files, and what a review makes of it."""

import json

from support.gating import review


def reviewed(repo, old, new, **options):
    """Review the step from one set of files to another."""
    repo.commit("Start", old)
    repo.commit("Change", dict.fromkeys(old) | new)
    return review(repo, "HEAD~1", all_places=True, **options)


def lines_to_read(document):
    return sorted((row["path"], line) for row in document["places"] for line in range(row["line"], row["end_line"] + 1))


def notebook(*cells, output="", language="python"):
    """A notebook as Jupyter saves it. A cell that starts with "# " is prose."""

    def cell(text):
        source = text.splitlines(keepends=True)
        if text.startswith("# "):
            return {"cell_type": "markdown", "metadata": {}, "source": source}
        outputs = [{"name": "stdout", "output_type": "stream", "text": output.splitlines(keepends=True)}]
        return {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": source}

    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": list(map(cell, cells)), "metadata": metadata, "nbformat": 4}, indent=1) + "\n"
