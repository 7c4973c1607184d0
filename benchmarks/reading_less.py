"""How often reading only a question's files gives the answer that reading all gives.

    python -m benchmarks.reading_less CLONES [--only OWNER/NAME ...] [--questions N] [--seed N] [--list]

It asks about recent commits that removed code, half of them with an `undoes_fix` note, and about random lines at the
head. Questions for which all is read anyway are left out.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpus import CORPUS, clone_of
from bugrank.changes.current_lines import read_past
from bugrank.common.cache import Cache
from bugrank.common.progress import silent
from bugrank.miners.history.roles import Role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.chains import Chains
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.chosen_files import LineReader
from bugrank.miners.lines.shaping import shaped_by
from bugrank.miners.lines.texts import source_lines
from bugrank.miners.lines.undoing import lines_at_stake, undone_fixes
from bugrank.study.study import Study, open_study

REPOSITORIES = ("pytest-dev/pytest", "curl/curl", "gohugoio/hugo", "vuejs/core", "netty/netty")
RECENT_COMMITS, LINES_ASKED = 1000, 5

Answers = dict[str, object]


def about_commit(authorship: Authorship, commit: int) -> Answers:
    code, row = ChangedCode(authorship, commit), np.array([commit])
    facts = {name: values.tolist() for name, values in code.facts(code.each_commit(row, row)).items()}
    del facts["removed_from_fixes"]  # the chance does not weigh it
    return {
        "The facts behind a commit's chance": facts,
        "Who wrote each line that it removes": authorship.authors(code.removed[code.removed_by == commit]).tolist(),
        "The fixes that it undoes": [undone.fix for undone in undone_fixes(code, row)],
    }


def about_lines(study: Study, authorship: Authorship, path: str, first: int) -> Answers:
    source, own = (
        source_lines(path, study.repository.read_file(study.revision, path)),
        slice(first, first + LINES_ASKED),
    )
    shaped = shaped_by(authorship, authorship.live_lines(path)[own], source.texts[own], source.dialect)
    commits = sorted({commit for each in shaped for commit in each.commits})
    chains = study.chains if authorship.is_whole else Chains(authorship, study.fixes)
    return {
        "Who wrote five lines": [each.writer for each in shaped],
        "The fixes that shaped them": [commit for commit in commits if study.fixes.fix_of[commit] >= 0],
        "Their chains of fixes": [chains.through(commit) for commit in commits],
    }


def compared(study: Study, questions: int, draw: random.Random) -> Iterator[tuple[str, Answers, Answers]]:
    """Yield each question with the answers from a part, and those from the whole."""
    history, whole = study.history, study.authorship
    code = ChangedCode(whole, int(np.flatnonzero(history.spread)[-RECENT_COMMITS]))
    removing = np.unique(code.removed_by)
    noted = sorted({undone.commit for undone in undone_fixes(code, removing)})
    for commit in draw.sample(noted, min(questions // 2, len(noted))) + draw.sample(removing.tolist(), questions // 2):
        landing = int(history.landing[commit])
        files = np.unique(history.files[history.log.edits_of(commit, commit + 1)])
        removed = partial(lines_at_stake, np.array([commit]))
        part = LineReader(Cache(None), silent).read_part(history.until(landing), files[files >= 0], removed)
        if part:
            yield history.sha(commit), about_commit(part, commit), about_commit(whole.until(landing), commit)
    paths = [path for path in history.live_files if history.role_rules.of(path) is Role.PRODUCT]
    sizes = [0 if (lines := whole.live_lines(path)) is None else max(len(lines) - LINES_ASKED, 0) for path in paths]
    for path, size in draw.choices(list(zip(paths, sizes, strict=True)), sizes, k=questions):
        first = draw.randrange(size)
        part = read_past(study, history, path, list(range(first + 1, first + 1 + LINES_ASKED))).authorship
        if not part.is_whole:
            yield f"{path}:{first + 1}", about_lines(study, part, path, first), about_lines(study, whole, path, first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="*", choices=list(CORPUS), default=REPOSITORIES)
    parser.add_argument("--questions", type=int, default=40, help="of each kind, in each repository")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="print each difference")
    args, asked, same = parser.parse_args(), Counter[str](), Counter[str]()
    for name in args.only:
        with open_study(clone_of(args.clones, name), rev=CORPUS[name]) as study:
            for question, ours, theirs in compared(study, args.questions, random.Random(args.seed)):
                asked.update(ours.keys())
                same.update(each for each in ours if ours[each] == theirs[each])
                for each in ours:
                    if args.list and ours[each] != theirs[each]:
                        print(name, question, each, ours[each], theirs[each], flush=True)
    print("| Answer | The same |\n|---|--:|")
    for each in asked:
        print(f"| {each} | {same[each]} of {asked[each]} |")


if __name__ == "__main__":
    main()
