"""Authors that are programs. A coding agent's commits are work like a person's; a bot's chores are not."""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from bugrank.miners.history.log import Log, subject_of


class AuthorKind(IntEnum):
    PERSON = 0
    AGENT = 1
    CHORE_BOT = 2
    UNKNOWN_BOT = 3


_BOT = re.compile(
    r"\[bot\]|[-_ ](ro)?bot <|[-_.+]bot@|<bot@|^(dependabot|renovate|greenkeeper|github[- ]actions?|pre-commit-ci)\b",
    re.I,
)
# People are called Claude, Devin and Jules too, so these names count only in a bot.
_AGENT_NAME = re.compile(
    r"\b(copilot|claude|devin|jules|codex|cursor|gemini|sweep|openhands|aider|coderabbit(ai)?|amazon-q|codegen-sh"
    r"|factory-droid|lovable|gpt|seer|junie|opencode|agent|ai)\b",
    re.I,
)
_AGENT_ADDRESS = re.compile(
    r"[<+](copilot@(users\.noreply\.)?github\.com|noreply@(anthropic\.com|openai\.com|aider\.chat|opencode\.ai)"
    r"|(ai|cursoragent)@cursor\.sh|cursoragent@users\.noreply\.github\.com|claude@anthropic\.com|grok@x\.ai"
    r"|cursoragent@cursor\.com|codex@openai\.com|openhands@all-hands\.dev|aider@aider\.chat|amp@ampcode\.com)>",
    re.I,
)
# An account that is named for its job, as "Release Worker 2" is.
_JOB_NAME = re.compile(
    r"(?:^|[-_ ])(?:(?i:worker|agent|automation|assistant|pipeline|service[-_ ]account)|CI)(?:[-_ ]?\d+)? <"
    r"|[-_.+<](?i:worker|agent|automation)@"
)
_CHORE_NAME = re.compile(
    r"depend|renovate|greenkeeper|depfu|snyk|pyup|steward|whitesource|\bmend\b|github[- ]action|pre-commit|autofix-ci"
    r"|restyle|prettier|format|lint|style|deepsource|sourcery|imgbot|release|contributors|crowdin|weblate|transifex"
    r"|translat|\bowl-?bot",
    re.I,
)
_CHORE_SUBJECT = re.compile(
    r"\b(deps?|dependenc\w+|bump\w*|upgrad\w+|lock ?file|(auto-?|re)?format(ted|ting|ter)|lint\w*|style|prettier"
    r"|auto-? ?fix\w*|automat\w+|(re)?generated?|translations?)\b|\bto v?\d+\.\d",
    re.I,
)
_FEATURE_SUBJECT = re.compile(r"(feat|refactor|perf|add|implement)\b", re.I)


@lru_cache(maxsize=2**16)
def kind_of(author: str) -> AuthorKind:
    """Tell from "Name <address>" what wrote a commit."""
    if _AGENT_ADDRESS.search(author):
        return AuthorKind.AGENT
    if not _BOT.search(author):
        return AuthorKind.AGENT if _JOB_NAME.search(author) else AuthorKind.PERSON
    name = author.partition(" <")[0]
    if _CHORE_NAME.search(name):
        return AuthorKind.CHORE_BOT
    return AuthorKind.AGENT if _AGENT_NAME.search(name) else AuthorKind.UNKNOWN_BOT


def find_chores(log: Log, kinds: np.ndarray) -> np.ndarray:
    """For each commit, whether it is a bot's chore. `kinds` has an entry for each of the log's authors.

    An unknown bot's commit is one unless it reads as a fix or a feature.
    """
    commits, messages = log.commits, log.messages
    # A bot that merges carries a person's message.
    kind = np.where(commits.is_merge, AuthorKind.PERSON, kinds[commits.author])
    is_chore = kind == AuthorKind.CHORE_BOT
    for commit in np.flatnonzero(kind == AuthorKind.UNKNOWN_BOT).tolist():
        subject = subject_of(messages[commit])
        reads_as_work = commits.fix_chance[commit] >= 0.5 or _FEATURE_SUBJECT.match(subject)
        is_chore[commit] = not reads_as_work or bool(_CHORE_SUBJECT.search(subject))
    return is_chore
