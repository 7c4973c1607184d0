import random
import subprocess

import pytest

from bugrank.gating.fingerprints import fingerprints
from bugrank.miners.git.repository import Repository
from bugrank.miners.git.scratch import scratch_on

OLD = b"def a():\n    one()\n\n\ndef b():\n    two()\n\n\ndef c():\n    three()\n"
NEW = OLD.replace(b"    two()", b"    check()\n    two()")


@pytest.fixture
def repository(repo):
    return Repository(repo.path)


def fingerprint(repository, old, new):
    with scratch_on(repository, "0" * 40) as scratch:
        return fingerprints(scratch, {"old": old, "new": new}, [("old", "new"), ("new", "old")])["old", "new"]


def test_stored_fingerprints_stay_valid(repository):
    assert fingerprint(repository, OLD, NEW) == "318f0f0c523220b5cdad"
    assert fingerprint(repository, OLD, NEW.replace(b"\n", b"\r\n")) == "318f0f0c523220b5cdad"


def test_another_change_has_another_fingerprint(repository):
    others = [
        OLD.replace(b"    two()", b"    two()\n    check()"),
        OLD.replace(b"    one()", b"    check()\n    one()"),
        NEW.replace(b"    check", b"check"),
        NEW + b"more()\n",
        OLD,
        b"",
    ]
    assert len({fingerprint(repository, OLD, new) for new in [NEW, *others]}) == 1 + len(others)


def test_a_change_keeps_its_fingerprint_through_any_clean_merge(repository, tmp_path):
    chance, merged = random.Random(0), 0

    def block():
        return [f"if (x{chance.getrandbits(30)}) {{\n", f"  f{chance.getrandbits(30)}();\n", "  return;\n", "}\n", "\n"]

    def edited(lines):
        lines = list(lines)
        for _ in range(2):
            at = chance.randrange(len(lines))
            lines[at : at + chance.randrange(3)] = block()[: chance.randrange(6)]
        return lines

    for _ in range(60):
        base = [line for _ in range(8) for line in block()]
        versions = {"ours": edited(base), "base": base, "target": edited(base)}
        ours, old, target = ("".join(lines).encode() for lines in versions.values())
        for name, lines in versions.items():
            (tmp_path / name).write_text("".join(lines))
        merge = subprocess.run(["git", "merge-file", "-p", *versions], cwd=tmp_path, capture_output=True)
        if not merge.returncode:
            merged += 1
            assert fingerprint(repository, target, merge.stdout) == fingerprint(repository, old, ours)
    assert merged > 20
