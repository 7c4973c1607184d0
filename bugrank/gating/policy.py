"""The gate's rule, as pure functions of what is known about the changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bugrank.common.config import Config
from bugrank.common.errors import BugrankError
from bugrank.common.wording import count
from bugrank.coverage.lines import Covered
from bugrank.documents.review import Judged


@dataclass(frozen=True)
class Policy:
    name: str = "changes"  # "notes" blocks on no odds, and has no use for the limits below
    top: int = 5
    percentile: float = 90
    min_coverage: float = 0.8


@dataclass(frozen=True)
class Evidence:
    signed_off: str | None = None  # the reason given for this very change
    is_spent: bool = False  # its sign-off was given for an earlier landing
    has_lapsed: bool = False  # a new sign-off names its files, but for another version of the change
    is_gone: bool = False  # later landings removed or rewrote all that it added
    unread: Sequence[str] = ()  # its product files that could not be read
    covered: Covered | None = None  # None without a report
    undone: Sequence[str] = ()  # what it undoes without saying so


class Ruling(NamedTuple):
    cleared_by: str | None  # None blocks
    why: str


def chosen_policy(config: Config, name: str | None = None, **limits: float | None) -> Policy:
    """Take the name and each limit from its flag, else from the config, else from the defaults."""
    name = config.get("gate.policy", name, Policy.name)
    given = [key.replace("_", "-") for key, value in limits.items() if value is not None]
    if name == "notes" and given:
        raise BugrankError(f"--{given[0]} belongs to --policy changes. Give that, or leave it out.")
    keys = ("top", "percentile", "min_coverage")
    return Policy(name, *(config.get(f"gate.{key}", limits.get(key), getattr(Policy, key)) for key in keys))


def is_risky(change: Judged, policy: Policy) -> bool:
    return change["percentile"] >= policy.percentile


def riskiest_first(changes: Sequence[Judged]) -> list[int]:
    """Order the changes' indexes. Of two that are as risky, the later comes first."""
    return sorted(range(len(changes)), key=lambda at: (changes[at]["probability"], at), reverse=True)


def in_question(changes: Sequence[Judged], by_fact: Sequence[bool], policy: Policy) -> list[int]:
    """Pick the changes that block unless something clears them. Clearing one makes no room for another.

    `by_fact` marks those whose chance has no say: under "notes" they undo a fix, and else they cannot be read.
    """
    order = riskiest_first(changes)
    by_odds = set() if policy.name == "notes" else {at for at in order[: policy.top] if is_risky(changes[at], policy)}
    return [at for at in order if by_fact[at] or at in by_odds]


def rule(change: Evidence, policy: Policy) -> Ruling:
    """Clear or block a change that is in question."""
    if change.signed_off is not None:
        return Ruling("sign-off", f"signed off: {change.signed_off}")
    if policy.name == "notes":
        return Ruling(None, " ".join(change.undone)) if change.undone else Ruling("revert", "it is a declared revert")
    if change.is_gone:
        return Ruling("gone", "later changes removed or rewrote all the code that it added")
    facts = []
    if change.unread:
        others = f" and {count(len(change.unread) - 1, 'other file')}" if change.unread[1:] else ""
        facts.append(f"{change.unread[0]}{others} could not be judged: a version is binary, damaged or too large")
    elif change.covered:
        if (checked := by_coverage(change.covered, policy.min_coverage)).cleared_by:
            return checked
        facts.append(checked.why)
    if change.is_spent:
        facts.append("its sign-off was for an earlier landing of the same change")
    elif change.has_lapsed:
        facts.append("a sign-off names its files, but for another version of the change")
    return Ruling(None, "; ".join(facts) or "it has no sign-off, and no coverage report was given")


def rule_on_missing_fix(what: str, is_named: bool, is_first_chance: bool, declined: str | None) -> Ruling | None:
    """Under either policy, a fix that names what the branch took blocks the first release that could have had it."""
    if declined is not None:
        return Ruling("declined", f"declined: {declined}")
    return Ruling(None, what) if is_named and is_first_chance else None


def by_coverage(covered: Covered, least: float) -> Ruling:
    if covered.only_declares:
        return Ruling("coverage", "its changed lines are declarations, which need no coverage")
    if not (measured := covered.hit + covered.missed):
        return Ruling(None, "the coverage report measures none of its changed lines")
    fact = f"coverage shows {covered.hit:,} of {count(measured, 'changed line')} run"
    if covered.hit / measured >= least:
        return Ruling("coverage", fact)
    return Ruling(None, f"{fact}, less than {100 * least:.4g}%")
