"""Real git repositories with a fixed clock and identity, built quickly through fast-import."""

import os
import random
import subprocess

DAY = 86_400
EPOCH = 1_577_836_800  # 2020-01-01
ADA = "Ada <ada@example.com>"
_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    # To wait for the disk, and to copy sample hooks, is most of what a small repository costs.
    "GIT_TEST_FSYNC": "0",
    "GIT_TEMPLATE_DIR": "",
    **{f"GIT_{who}_NAME": "Ada" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "ada@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def git(folder, *args, stdin=None):
    done = subprocess.run(["git", "-C", folder, *args], input=stdin, capture_output=True, env=_ENVIRONMENT)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="surrogateescape").strip()


def source(name, lines=20):
    """Python that resembles no other name's, so that git pairs no two files by chance."""
    tag = f"{random.Random(ascii(name)).getrandbits(48):x}"
    return "".join(f"value_{tag}_{number} = {number}\n" for number in range(lines))


def _bytes(text):
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def _quoted(path):
    return b'"' + b"".join(b"\\%03o" % byte for byte in _bytes(path)) + b'"'


class Repo:
    """Commits are queued, and written when `path`, `sha` or `git` is next used. Each moves the clock by `days`."""

    def __init__(self, folder, branch="main", *init_options):
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "-q", "-b", branch, *init_options)
        self.time, self.branch = EPOCH, branch
        self._folder, self._queue, self._bare = folder, [], "--bare" in init_options
        self._marks = folder / ("marks" if self._bare else ".git/marks")
        self._tips, self._trees, self._parents = {}, {None: {}}, {}

    @property
    def files(self):
        return self._trees[self._tips.get(self.branch)]

    def commit(self, message, files=None, *, days=1, at=None, author=ADA, parents=(), authored=None):
        """`files` maps a path to its content, or to None to delete it. `at` is a date that leaves the clock alone."""
        self.time += round(days * DAY)
        mark, parent = len(self._trees), self._tips.get(self.branch)
        person = b"%s %d +0000" % (_bytes(author), self.time if at is None else at)
        writer = person if authored is None else b"%s %d +0000" % (_bytes(author), authored)
        out = [
            b"commit refs/heads/%s\nmark :%d\nauthor %s\ncommitter %s\n" % (_bytes(self.branch), mark, writer, person)
        ]
        out.append(b"data %d\n%s\n" % (len(_bytes(message)), _bytes(message)))
        out += [b"from :%d\n" % parent] if parent else []
        out += [b"merge :%d\n" % other for other in parents]
        for path, content in (files or {}).items():
            if content is None:
                out.append(b"D %s\n" % _quoted(path))
            else:
                out.append(
                    b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(_bytes(content)), _bytes(content))
                )
        self._queue.append(b"".join(out))
        self._trees[mark] = {path: text for path, text in (self.files | (files or {})).items() if text is not None}
        self._tips[self.branch], self._parents[mark] = mark, [other for other in (parent, *parents) if other]
        return mark

    def edit(self, message, *paths, **options):
        """Add a line to each path, creating those that do not exist."""
        line = f"edit = {len(self._trees)}\n"
        return self.commit(message, {path: self.files.get(path, source(path)) + line for path in paths}, **options)

    def rename(self, old, new, message="Move a file", **options):
        return self.commit(message, {old: None, new: self.files[old]}, **options)

    def switch(self, branch, start=None):
        """A new branch starts at the current commit, or at the mark `start`."""
        self._tips[branch] = start or self._tips.get(branch, self._tips.get(self.branch))
        self.branch = branch

    def merge(self, branch, message="Merge a branch", files=None, **options):
        """Takes the branch's side of whatever it changed, unless `files` says what the merge changes."""
        theirs = self._tips[branch]
        if files is None:
            base = self._trees[self.merge_base(branch)]
            new = self._trees[theirs]
            files = {path: new.get(path) for path in {*base, *new} if base.get(path) != new.get(path)}
        return self.commit(message, files, parents=[theirs], **options)

    def merge_into_folder(self, branch, folder, **options):
        """As `git subtree add` and `git subtree pull` do."""
        files = dict.fromkeys(path for path in self.files if path.startswith(f"{folder}/"))
        files |= {f"{folder}/{path}": text for path, text in self._trees[self._tips[branch]].items()}
        return self.merge(branch, f"Add '{folder}/'", files, **options)

    def merge_base(self, branch):
        return max(self._ancestors(self._tips[branch]) & self._ancestors(self._tips[self.branch]), default=None)

    def _ancestors(self, mark):
        found, todo = set(), [mark]
        while todo:
            if (mark := todo.pop()) not in found:
                found.add(mark)
                todo += self._parents[mark]
        return found

    def tag(self, name):
        self._queue.append(b"reset refs/tags/%s\nfrom :%d\n" % (_bytes(name), self._tips[self.branch]))

    @property
    def path(self):
        if self._queue:
            marks = [f"--import-marks-if-exists={self._marks}", f"--export-marks={self._marks}"]
            git(self._folder, "fast-import", "--quiet", "--force", *marks, stdin=b"".join(self._queue))
            self._queue.clear()
            if not self._bare:
                git(self._folder, "reset", "-q", "--hard")
        return self._folder

    def git(self, *args, stdin=None):
        return git(self.path, *args, stdin=stdin)

    def sha(self, mark=None):
        assert self.path
        return dict(map(str.split, self._marks.read_text().splitlines()))[f":{mark or self._tips[self.branch]}"]


HOT = ["src/parser.py", "src/engine.py", "src/net/socket.py"]
CALM = [f"src/{folder}module_{number}.py" for folder in ("", "net/", "util/") for number in range(9)]


def grow(repo, commits=300, seed=0, days=3):
    """A project in which three files take most of the fixes."""
    chance = random.Random(seed)
    if not repo.files:
        files = {path: source(path, chance.randint(10, 150)) for path in HOT + CALM}
        repo.commit("Start the project", files | {"README.md": "# Project\n", "tests/test_parser.py": source("test")})
    for number in range(commits):
        if chance.random() < 0.35:
            repo.edit(f"fix: wrong result {number}", chance.choice(HOT if chance.random() < 0.75 else CALM), days=days)
        else:
            repo.edit(f"feat: option {number}", *chance.sample(HOT + CALM, chance.randint(1, 3)), days=days)
    return repo
