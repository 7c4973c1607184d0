"""Replay the gate's `missing_fix` on a project's past patch releases, each with upstream as it was on that day.

python -m benchmarks.missing_fixes CLONES OWNER/NAME [--since 2021] [--findings]
"""

import argparse
import time
from pathlib import Path

from benchmarks.backport_corpus import HELD_OUT
from benchmarks.corpus import clone_of
from bugrank.backporting.branches import fork_of
from bugrank.backporting.follow_ups import follow_ups_in
from bugrank.gating.missing_fixes import described, is_first_chance
from bugrank.miners.releases.series import parse_version
from bugrank.miners.releases.tags import Releases
from bugrank.study.study import open_study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("name", choices=HELD_OUT)
    parser.add_argument("--since", type=int, default=2021, metavar="YEAR")
    parser.add_argument("--findings", action="store_true", help="print each fix that blocks")
    args, blocked = parser.parse_args(), []
    with open_study(clone_of(args.clones, args.name), rev=HELD_OUT[args.name]["main"]) as study:
        releases, history = Releases(study.repository, study.revision), study.history
        for release in releases.until(study.revision):
            version, earlier = parse_version(release.name), releases.before(release.commit)
            is_patch = version is not None and any(version.number[2:])
            if not is_patch or earlier is None or time.gmtime(release.time).tm_year < args.since:
                continue
            then = study.authorship.until(max(history.row_at(release.time) or 0, fork_of(history, release.commit) or 0))
            own = study.repository.objects.run("rev-list", release.commit, f"^{earlier.commit}").decode().split()
            found = follow_ups_in(then.history, release.commit, lambda then=then: then, study.cache)
            blocking = [fix for fix in found if fix.source != "traced" and is_first_chance(fix, own, earlier.time)]
            blocked.append(len(blocking))
            for fix in blocking if args.findings else ():
                print(f"{release.name} {fix.path}:{fix.line} {described(fix)}", flush=True)
    red = sum(map(bool, blocked))
    print(f"{red} of {len(blocked)} patch releases are red ({red / len(blocked):.0%}), with {sum(blocked)} findings.")


if __name__ == "__main__":
    main()
