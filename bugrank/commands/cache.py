"""`bugrank cache`: what the cache holds, after clearing it if asked to."""

from bugrank.common.cache import KINDS, Cache, cache_folder, size_limit
from bugrank.documents import SCHEMA
from bugrank.documents.cache import CacheDocument, KindRow


def cache_document(clear: bool) -> CacheDocument:
    cache = Cache(cache_folder())
    warnings = []
    if clear:
        for entry in cache.entries():
            entry.remove()
    entries = cache.entries()
    if clear and entries:
        warnings.append("some entries stay. Wait for running scans, or check the folder's permissions.")
    sizes = {kind: [entry.size for entry in entries if entry.kind == kind] for kind in KINDS}
    kinds = [KindRow(kind=kind, entries=len(found), bytes=sum(found)) for kind, found in sizes.items()]
    return {"schema": SCHEMA, "folder": str(cache.folder), "limit": size_limit(), "kinds": kinds, "warnings": warnings}
