"""The stages of a pass, side by side: git diffs, workers lex, the ledger takes the lines in, and workers match them."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import closing

import numpy as np

from bugrank.common.allocator import give_back_memory
from bugrank.extractors.code.pool import Pool
from bugrank.extractors.cores import usable_cores
from bugrank.miners.history.history import History
from bugrank.miners.lines.batch_texts import BatchTexts
from bugrank.miners.lines.diffing import MOST_WORKERS, batches
from bugrank.miners.lines.entering import enter_matches
from bugrank.miners.lines.following import Follower
from bugrank.miners.lines.ledger import Ledger
from bugrank.miners.lines.lexing_ahead import lex_diffs
from bugrank.miners.lines.matching.job import Matches
from bugrank.miners.lines.matching.matches import match_lines

_EDITS_WORTH_WORKERS = 1000  # with fewer, to start the processes costs what they save


def follow_edits(
    history: History, kinds: np.ndarray, ledger: Ledger, follower_type: type[Follower]
) -> Generator[int, None, None]:
    """Add the edits that the ledger lacks. After each batch, yield how many edits it holds in full."""
    start = len(ledger.version_after)
    coming = start + np.flatnonzero(kinds[start:])
    follower, cores = follower_type(history, ledger, coming), min(usable_cores(), MOST_WORKERS)
    workers = cores if cores > 1 and len(coming) >= _EDITS_WORTH_WORKERS else 0
    matching: deque[tuple[int, Future[list[Matches]]]] = deque()

    def enter_oldest() -> int:
        end, matches = matching.popleft()
        enter_matches(history, ledger, matches.result()[0], follower.restores_authors)
        return end

    with closing(Pool(workers)) as pool, closing(batches(history, kinds, start)) as fetched:
        for batch in fetched:
            texts = BatchTexts(history, batch, kinds)
            for lexing in [pool.submit(lex_diffs, [(diffs,)]) for diffs in follower.to_lex(texts, max(workers, 1))]:
                texts.take(lexing.result()[0])
            job = follower.add(texts)
            matching.append((len(ledger.version_after), pool.submit(match_lines, [(job,)])))
            while matching and (len(matching) > workers or matching[0][1].done()):
                yield enter_oldest()
        while matching:
            yield enter_oldest()
    if workers:  # a long pass has listed many versions that nobody will ask for
        ledger.forget_lists()
        give_back_memory()
