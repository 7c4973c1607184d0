"""A project with a maintenance branch. Commits go through git itself, so that picks and merges are real."""

import os
import subprocess

from bugrank.commands.backports import backports_document
from bugrank.study.study import open_study
from support.repos import _ENVIRONMENT, DAY, grow

CART = "src/cart.py"


def functions(name, count=8):
    return "".join(
        f"def {name}_{n}(order):\n    price = order.price_of_{name}({n})\n    rate = order.rate_of_{name}({n})\n"
        f"    total = price * rate + {n}\n    order.note_{name}(total, {n})\n    return total\n\n\n"
        for n in range(count)
    )


class Maintained:
    """`main` and `stable` both stand at v1.0.0. Each commit moves the clock by a day, and gives its id."""

    def __init__(self, repo, files=None):
        grow(repo, 20)
        repo.commit("Add a cart", {CART: functions("cart"), "NEWS": "News\n"} | (files or {}))
        repo.tag("v1.0.0")
        self.path, self.time = repo.path, repo.time
        self.git("branch", "stable")

    def git(self, *args, check=True):
        dates = {f"GIT_{who}_DATE": f"{self.time} +0000" for who in ("AUTHOR", "COMMITTER")}
        done = subprocess.run(["git", *args], cwd=self.path, env=_ENVIRONMENT | dates, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout.strip() if check else done.returncode

    def on(self, branch, *args):
        self.time += DAY
        self.git("checkout", "-q", branch)
        self.git(*args)
        return self.git("rev-parse", "HEAD")

    def edit(self, branch, message, *replacements, path=CART, write=None):
        """Replace texts in a file, given in pairs, or `write` whole files."""
        self.git("checkout", "-q", branch)
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            text = (self.path / path).read_text()
            assert old in text, old
            (self.path / path).write_text(text.replace(old, new, 1))
        for name, text in (write or {}).items():
            os.makedirs((self.path / name).parent, exist_ok=True)
            (self.path / name).write_text(text)
        self.git("add", "-A")
        return self.on(branch, "commit", "-qm", message)

    def fix(self, number, message=None, branch="main"):
        """Mend one function of the cart."""
        old = f"price * rate + {number}"
        return self.edit(branch, message or f"fix: wrong total {number}", old, f"round_cents({old})")

    def pick(self, sha, *options, branch="stable"):
        return self.on(branch, "cherry-pick", *options, sha)

    def release(self, name, branch="stable"):
        self.edit(branch, f"Release {name}", write={f"notes/{name}.txt": name})
        self.git("tag", name)

    def backports(self, rev="stable", upstream=None, **options):
        with open_study(self.path, "backports", rev=rev) as study:
            return backports_document(study, upstream, rev=rev, **options)


def shas(rows):
    return [row["sha"] for row in rows]
