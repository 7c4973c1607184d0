"""`bugrank explain`: why a file ranks where it does, or why some lines are there.

Imports are deferred, so that a question about lines loads no model.
"""

from bugrank.documents.explain import ExplainDocument, LinesDocument
from bugrank.study.study import Study
from bugrank.study.typed_lines import asked_lines
from bugrank.study.typed_paths import resolve_path


def explain_document(study: Study, typed: str) -> ExplainDocument | LinesDocument:
    """Take PATH, PATH:LINE, PATH:LINE-LINE, PATH:FUNCTION or a function's name alone."""
    if asked := asked_lines(study, typed):
        from bugrank.changes.line_evidence import lines_document

        return lines_document(study, asked)
    from bugrank.study.file_evidence import file_document

    return file_document(study, resolve_path(study, typed))
