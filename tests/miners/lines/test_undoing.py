"""Which edits lose a check that a fix added. Each story is a file's versions: first, fixed, any later ones, last."""

import numpy as np
import pytest

from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.undoing import undone_fixes
from bugrank.study.study import open_study
from support.gating import module
from support.guarded import CHECK, GUARDED, UNGUARDED
from support.repos import Repo, source


def story(start, fix, *edits):
    """Each edit replaces some text."""
    versions = [start]
    for old, new in (fix, *edits):
        assert old in versions[-1]
        versions.append(versions[-1].replace(old, new))
    return versions


def python(*edits):
    return story(UNGUARDED, (UNGUARDED, GUARDED), *edits)


C = "int copy(char *to, struct buf *from)\n{\n  int size = from->size;\n  if(size > 0)\n    memcpy(to, from->data, size);\n  return size;\n}\n"  # noqa: E501
C_GUARD = "  if(!from->data)\n    return -1;\n"
GO = "package a\n\nfunc Save(s *Store, key string) error {\n\ts.count++\n\ts.items[key] = s.count\n\treturn nil\n}\n"
GO_LOCK = "\ts.mu.Lock()\n\tdefer s.mu.Unlock()\n"
JS = "function greet(user) {\n  const name = user.profile.name\n  page.write(name)\n  return name\n}\n"
JAVA = "class A {\n    int first(int[] values) {\n        int at = start();\n        return values[at];\n    }\n}\n"
JAVA_GUARD = "        if (values == null) {\n            throw new IllegalArgumentException();\n        }\n"
RUBY = "class A\n  def on_send(node)\n    name = node.method_name\n    add_offense(name)\n  end\nend\n"
RUST = "fn take(queue: &mut Queue) -> u8 {\n    let at = queue.head;\n    queue.head += 1;\n    queue.items[at]\n}\n"
RUST_GUARD = "    if queue.is_empty() {\n        return 0;\n    }\n"
CONDITION = ("is_absolute(name):", 'is_absolute(name) or name == "..":')
REWORDED_CHECK = CHECK.replace('name.startswith("../")', 'str(name).startswith(("../", "..\\\\"))')
WRAPPED = ("    target = folder", "    if folder is not None:\n        target = folder")
ATTEMPT = "    try:\n        name = normalise(name)\n    except UnicodeError:\n        return None\n"

LOST = {
    "guard.py": python((CHECK, "")),
    "commented_out.py": python((CHECK, CHECK.replace("    ", "    # ", 1).replace("\n        ", "\n    #     "))),
    "after_a_rename.py": python(("name", "part"), (CHECK.replace("name", "part"), "")),
    "after_a_rewording.py": python((CHECK, REWORDED_CHECK), (REWORDED_CHECK, "")),
    "after_a_reformatting.py": python(('"', "'"), (CHECK.replace('"', "'"), "")),
    "with_an_edit_elsewhere.py": python((GUARDED, UNGUARDED.replace("entry.size", "entry.bytes"))),
    "with_an_edit_beside.py": python((CHECK + '    target = folder + "/" + name', '    target = f"{folder}/{name}"')),
    "with_a_new_call_beside.py": python((CHECK, "    count_visit(folder)\n")),
    "in_a_large_change.py": python((GUARDED, UNGUARDED + module("unrelated"))),
    "reversed_in_a_large_change.c": story(
        C, ("size > 0", "size > 1"), (C.replace("> 0", "> 1"), C + source("unrelated", 80).replace("\n", ";\n"))
    ),
    "with_a_rename.py": python((GUARDED, UNGUARDED.replace("name", "part"))),
    "only_logged_now.py": python(("raise OutsideFolder(name)", "log.warning(name)")),
    "only_passes_now.py": python(("raise OutsideFolder(name)", "pass")),
    "switched_off.py": python(('name.startswith("../")', "False")),
    "part_of_a_condition.py": story(UNGUARDED, CONDITION, ("name", "part"), (' or part == ".."', "")),
    "condition_around_older_code.py": story(
        UNGUARDED, WRAPPED, ("folder", "root"), ("    if root is not None:\n    ", "")
    ),
    "caught_error.py": story(
        UNGUARDED, ("    name = normalise(name)\n", ATTEMPT), (ATTEMPT, "    name = normalise(name)\n")
    ),
    "cleaning.py": story(
        UNGUARDED,
        ("    target =", "    name = unquote(name)\n    target ="),
        ("name", "part"),
        ("    part = unquote(part)\n", ""),
    ),
    "guard.c": story(C, ("  if(size", C_GUARD + "  if(size"), ("from", "src"), (C_GUARD.replace("from", "src"), "")),
    "bound.c": story(C, ("size > 0", "size > 0 && size < LIMIT"), ("size", "len"), (" && len < LIMIT", "")),
    "lock.go": story(
        GO, ("\ts.count++", GO_LOCK + "\ts.count++"), ("s.mu", "s.guard"), (GO_LOCK.replace("mu", "guard"), "")
    ),
    "escaping.js": story(JS, ("write(name)", "write(escape(name))"), ("page", "out"), ("escape(name)", "name")),
    "optional.js": story(JS, ("profile.name", "profile?.name"), ("const", "let"), ("?.", ".")),
    "Guard.java": story(
        JAVA,
        ("        int at", JAVA_GUARD + "        int at"),
        ("values", "all"),
        (JAVA_GUARD.replace("values", "all"), ""),
    ),
    "guard.rb": story(
        RUBY,
        ("    name =", "    return unless node.receiver\n    name ="),
        ("node", "call"),
        ("    return unless call.receiver\n", ""),
    ),
    "guard.rs": story(
        RUST, ("    let at", RUST_GUARD + "    let at"), ("queue", "ring"), (RUST_GUARD.replace("queue", "ring"), "")
    ),
}
HELPER = "\n\ndef check_inside(path):\n" + CHECK.replace("name", "path")
SWITCH = "int pick(int kind)\n{\n  switch(kind) {\n  case ONE:\n    return first(kind);\n  }\n  return 0;\n}\n"
BRANCHES = "function plain(value) {\n  if (isList(value)) {\n    return first(value)\n  } else if (isMap(value)) {\n    return value\n  }\n}\n"  # noqa: E501
METHODS = "const nodes = {\n  copy(node) {\n    const made = clone(node)\n    return made\n  },\n  size: 1,\n}\n"
COPIES = "    if (node.value) {\n      made.value = node.value\n    }\n"
FLUSHING = GO.replace("\ts.count++", "\tflushPending(s)\n\ts.count++")
KEPT = {
    "break_that_never_ran.c": story(
        SWITCH, ("  }\n", "  case TWO:\n    return second(kind);\n    break;\n  }\n"), ("    break;\n", "")
    ),
    "done_elsewhere_by_a_longer_name.go": [GO, FLUSHING, GO + "\nfunc Open(s *Store) {\n\ts.flushPendingKeys()\n}\n"],
    "said_twice.c": story(
        C.replace("  int size", "  acquire(from);\n  int size"),
        ("  return size", "  acquire(from);\n  return size"),
        ("from", "src"),
        ("size);\n  acquire(src);\n", "size);\n"),
    ),
    "guard_of_a_log_line.js": story(
        JS,
        ("  return", "  if (!name) {\n    console.warn(user)\n  }\n  return"),
        ("user", "who"),
        ("  if (!name) {\n    console.warn(who)\n  }\n", ""),
    ),
    "branches_joined.js": story(
        BRANCHES,
        ("  } else if (isMap", "  } else if (isText(value)) {\n    return value\n  } else if (isMap"),
        ("(value)) {\n    return value\n  } else if (isMap", "(value) || isMap"),
    ),
    "method_deleted.js": story(
        METHODS,
        ("    return made", COPIES + "    return made"),
        ("  copy(node) {\n    const made = clone(node)\n" + COPIES + "    return made\n  },\n", ""),
    ),
    "conversion_dropped.py": story(
        UNGUARDED, ("    target =", "    name = pick(list(name), folder)\n    target ="), ("list(name)", "name")
    ),
    "renamed.py": python(("name", "part")),
    "reworded.py": python((CHECK, REWORDED_CHECK)),
    "said_another_way.py": python(('name.startswith("../")', "escapes_folder(name)")),
    "a_default_instead.py": story(
        UNGUARDED,
        ("    target =", "    if not folder:\n        return None\n    target ="),
        ("    if not folder:\n        return None\n", "    folder = folder or HOME\n"),
    ),
    "other_error.py": python(("OutsideFolder(name)", "PermissionError(name)")),
    "returns_now.py": python(("raise OutsideFolder(name)", "return None")),
    "moved_up.py": python((GUARDED, UNGUARDED.replace("    if is_abs", CHECK + "    if is_abs"))),
    "moved_to_a_helper.py": python((GUARDED, GUARDED.replace(CHECK, "    check_inside(name)\n") + HELPER)),
    "left_to_a_library.py": python((CHECK, "    paths.require_inside(folder, name)\n")),
    "joined_to_another.py": python(
        (GUARDED, UNGUARDED.replace("(name):\n        ret", '(name) or name.startswith("../"):\n        ret'))
    ),
    "function_deleted.py": python((GUARDED[: GUARDED.index("def size")], "")),
    "older_check_deleted.py": python(("    if is_absolute(name):\n        return None\n", "")),
    "log_line_deleted.py": story(
        UNGUARDED,
        ("    target =", "    log.debug(name)\n    target ="),
        ("name", "part"),
        ("    log.debug(part)\n", ""),
    ),
}


@pytest.fixture(scope="module")
def undone_in(tmp_path_factory):
    """For each story, whether its last commit undoes its fix. One history holds them all."""
    repo, commits = Repo(tmp_path_factory.mktemp("stories")), {}
    for name, (start, fixed, *later) in (LOST | KEPT).items():
        path = f"src/{name}"
        repo.commit("Add a module", {path: start})
        fix = repo.commit("fix: a crash on bad input", {path: fixed})
        commits[name] = fix, [repo.commit("Tidy up", {path: version}) for version in later][-1]
    with open_study(repo.path, cache=False) as study:
        history = study.history
        undone = undone_fixes(ChangedCode(study.authorship), np.arange(len(history.log)))
        found = {(history.sha(each.fix), history.sha(each.commit)) for each in undone}
    assert {commit for _, commit in found} <= {repo.sha(last) for _, last in commits.values()}
    return {name: (repo.sha(fix), repo.sha(last)) in found for name, (fix, last) in commits.items()}


@pytest.mark.parametrize("name", LOST)
def test_a_lost_check_undoes_its_fix(undone_in, name):
    assert undone_in[name]


@pytest.mark.parametrize("name", KEPT)
def test_a_check_that_still_does_its_job_or_has_none_left_undoes_nothing(undone_in, name):
    assert not undone_in[name]


@pytest.mark.parametrize(
    ("message", "fixed", "is_undone"),
    [
        ("Fix a crash on bad input", GUARDED, True),
        ("fix: a crash of mypy on our type hints", GUARDED, False),
        ("Fix a crash on bad input", GUARDED + module("reworked"), False),
    ],
    ids=["plain", "it quiets a tool", "it is long"],
)
def test_beside_other_work_only_a_plain_fix_is_undone(repo, message, fixed, is_undone):
    repo.commit("Add a module", {"src/a.py": UNGUARDED})
    repo.commit(message, {"src/a.py": fixed})
    repo.commit("Tidy up", {"src/a.py": fixed.replace(CHECK, ""), "src/b.py": source("b")})
    with open_study(repo.path) as study:
        assert study.history.fix_of[1] == 1
        assert len(undone_fixes(ChangedCode(study.authorship), np.array([2]))) == is_undone
