"""What the gate says, in every format: the verdict, the next step, and then the odds."""

from bugrank.common.wording import count, percent
from bugrank.documents.gate import BlockingChange, ChangeRow, GateDocument, RiskyChange
from bugrank.documents.review import Judged
from bugrank.reports import change_sentences as common
from bugrank.reports.links import SHORT_ID

_WORK = {"staged": "the staged work", "worktree": "the uncommitted work"}


def is_fix(row: ChangeRow) -> bool:
    return row["kind"] == "missing_fix"


def missing_fixes(gate: GateDocument) -> list[BlockingChange]:
    return [row for row in gate["blocking"] if is_fix(row)]


def blocking_changes(gate: GateDocument) -> list[BlockingChange]:
    return [row for row in gate["blocking"] if not is_fix(row)]


def is_quiet(gate: GateDocument) -> bool:
    """Tell whether a change passed with nothing at all to say about it."""
    said = (gate["blocking"], gate["cleared"], gate["fix_notes"], gate["notes"], gate["uncommitted"])
    return gate["scope"] != "release" and not any(said)


def outcome(gate: GateDocument) -> str:
    return "passed" if gate["passed"] else "would fail (advisory)" if gate["advisory"] else "failed"


def cause(gate: GateDocument) -> str:
    """Say why the gate passed or failed, in the words that follow "Gate failed:"."""
    causes = []
    if fixes := missing_fixes(gate):
        causes.append(f"the branch lacks {count(len(fixes), 'upstream fix')}")
    if changes := blocking_changes(gate):
        causes.append(_why_changes_block(gate, len(changes)))
    if causes:
        return ", and ".join(causes)
    if gate["cleared"]:
        return "everything that could block is cleared"
    if not gate["riskiest"] and not gate["unread"]:
        return "no product code changed"
    return "no earlier fix is undone" if gate["policy"] == "notes" else "nothing needs a sign-off"


def _why_changes_block(gate: GateDocument, number: int) -> str:
    who = count(number, "change") if gate["scope"] == "release" else _WORK.get(gate["scope"], "this change")
    if gate["policy"] == "notes":
        return f"{who} {'undoes' if number == 1 else 'undo'} an earlier fix"
    return f"{who} {'needs' if number == 1 else 'need'} a sign-off"


def verdict(gate: GateDocument) -> str:
    return f"Gate {outcome(gate)}: {cause(gate)}"


def next_steps(gate: GateDocument) -> list[str]:
    """Say what to do. Words in backticks are to be typed as they stand."""
    steps = []
    if fixes := missing_fixes(gate):
        which = "the missing fix" if len(fixes) == 1 else "each missing fix"
        steps.append(f"Cherry-pick {which}, or sign off that this branch does without it.")
    if changes := blocking_changes(gate):
        is_one = len(changes) == 1
        steps.append(
            changes[0]["todo"] if is_one else "Read each change that blocks, and sign it off with its command."
        )
    if steps:
        return [*steps, common.how_to_sign_off(gate)]
    if gate["fix_notes"]:
        return ["Nothing blocks, but look at the fixes below before you ship."]
    return []


def odds(gate: GateDocument) -> str:
    """Say what was judged, and how it stands against the limit."""
    since, limit = f"since {gate['base_name']} ({gate['base'][:SHORT_ID]})", f"{gate['percentile']:g}%"
    whole = _WORK.get(gate["scope"], f"the change {since}")
    if not gate["riskiest"]:
        sentences = [f"Judged {whole}." if gate["scope"] != "release" else f"Judged everything {since}."]
    elif gate["policy"] == "notes":
        judged = f"{count(gate['changed'], 'change')} {since}" if gate["scope"] == "release" else whole
        sentences = [f"Judged {judged}. Under the notes policy, the chance of a bug blocks nothing."]
    elif gate["scope"] == "release":
        risky = f"{gate['risky'] or 'none'} {'are' if gate['risky'] > 1 else 'is'} riskier than {limit} of changes here"
        sentences = [f"Of {count(gate['changed'], 'change')} {since}, {risky}."]
    elif gate["riskiest"]["probability"]:
        sentences = [f"{whole[0].upper()}{whole[1:]} is {standing(gate['riskiest'])}. The limit is {limit}."]
    else:
        sentences = []
    if gate["unread"]:
        sentences.append(f"{count(len(gate['unread']), 'changed file')} could not be judged.")
    if gate["uncommitted"]:
        sentences.append(common.UNCOMMITTED_NOT_JUDGED)
    return " ".join(sentences)


def beyond_top(gate: GateDocument) -> str:
    """Introduce the risky changes that cannot block."""
    others = count(len(gate["beyond_top"]), "other change is", "other changes are")
    riskiest = f"the {gate['k']:,} riskiest" if gate["k"] > 1 else "the riskiest"
    return f"{others} risky too, but only {riskiest} can block. `--top` sets that number."


def standing(change: Judged | ChangeRow) -> str:
    # Rounded down, so that a change below the limit never seems to reach it.
    return f"riskier than {int(change['percentile'])}% of changes here"


def has_chance(row: ChangeRow) -> bool:
    """A change of which nothing could be read has none."""
    return not is_fix(row) and row["probability"] > 0


def chance(row: ChangeRow) -> str:
    return percent(row["probability"]) if has_chance(row) else "missing" if is_fix(row) else "unknown"


def risk(gate: GateDocument, row: ChangeRow) -> str:
    if not has_chance(row):
        return "Its chance of a bug is unknown"
    days = count(gate["horizon_days"], "day")
    return f"{percent(row['probability'])} chance of needing a bug fix within {days}, {standing(row)}"


def title(gate: GateDocument, row: ChangeRow | RiskyChange) -> str:
    if row["subject"] is None:
        return _WORK.get(gate["scope"], f"the change since {gate['base_name']}")
    return f"{row['sha'][:SHORT_ID]} {row['subject']}"


def pick_command(row: ChangeRow) -> str:
    return f"git cherry-pick -x {row['sha'][:12]}"
