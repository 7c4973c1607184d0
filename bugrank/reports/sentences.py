"""Sentences that the reports of several commands share."""

from bugrank.common.settings import BUILT_IN_MODEL, LIKELY
from bugrank.common.wording import count, one_line, percent, plural_of
from bugrank.documents.backtest import Lead, ModelSummary
from bugrank.documents.scan import Check, Reading

SUSPECT = "just fixed, and likely to need another fix"
# Documents call the random order "chance", which in a report is the word for our probability.
RANDOM = "chance"
# What each simple ranker goes by. Of several that tie, the first is named.
SIMPLE_RANKERS = {
    "hotspots": "commits in a year times lines",
    "bugspots": "recent fixes",
    "churn": "commits in a year",
    "fix count": "all fixes",
    "size": "lines",
}
_MODELS = {"liisp": "LIISP(os)", "mlp": "neural LIISP(os)", "pu": "PU learning", "logistic": "logistic regression"}
_MEASURES = {"average_precision": "average precision", "recall_at_20_percent_lines": "recall in 20% of lines"}


def chance_style(probability: float) -> str:
    return "bold red" if probability >= LIKELY else "yellow"


def chance_of_fix(probability: float, horizon_days: int) -> str:
    return f"{percent(probability)} chance of a fix within {count(horizon_days, 'day')}"


def joined(sentences: list[str]) -> str:
    """Put sentences on one line, each with a full stop."""
    return one_line(" ".join(f"{sentence.removesuffix('.')}." for sentence in sentences))


def ranker_name(key: str) -> str:
    return "random" if key == RANDOM else key


def best_simple_ranker(check: Check) -> str:
    return max(SIMPLE_RANKERS, key=lambda name: check["baselines"][name])


def check_sentence(check: Check | None, level: str, by: str = "risk", *, name_best: bool = True) -> str:
    """Say how the ranking of one horizon ago did, beside the best simple ranker and a random order."""
    if check is None:
        return "Not checked: the history does not reach back one horizon."
    when = f"Replayed from {check['cutoff'][:10]}"
    if not check["buggy"]:
        return f"{when}: no ranked {level} then needed a fix, so this ranking is untested."
    best = best_simple_ranker(check)
    # A baseline's ties count as their mean, so its hits need not be whole.
    most, at_random = (f"{check['baselines'][name]:g}" for name in (best, RANDOM))
    others = f"the best simple ranker, {best}, found {most}" if name_best else f"simple rankers found up to {most}"
    aim = f" This order aims at fixes for each line read, not for each {level}." if by == "density" else ""
    return (
        f"{when}: {check['hits']} of the top {check['k']} then needed a fix; {others}, a random order {at_random}.{aim}"
    )


def model_sentence(model: ModelSummary, level: str = "file") -> str:
    if model["name"] == BUILT_IN_MODEL:
        return "Ranked by built-in weights, learned from other repositories."
    versions = model["buggy"] + model["fixed"] + model["unlabeled"]
    return (
        f"Learned from {versions:,} past versions of this repository's {plural_of(level)}, of which "
        f"{model['buggy']:,} went on to need a fix. Method: {_MODELS[model['name']]}."
    )


def reading_sentence(reading: Reading) -> str:
    files = f"{count(reading['ranked'], 'file')} ranked, {reading['left_out']:,} left out"
    return f"Read: {files}; {reading['fixes']:,} of {count(reading['commits'], 'commit')} taken for fixes."


def lead_sentence(lead: Lead, other: str) -> str:
    start = f"Against {other}: {lead['mean']:+.3f} in {_MEASURES[lead['measure']]}"
    if lead["interval"] is None:
        return f"{start}. One horizon gives no interval, so take that as within noise."
    low, high = lead["interval"]
    verdict = "within noise" if lead["within_noise"] else "a clear lead" if lead["mean"] > 0 else "a clear loss"
    return f"{start} (95% interval {low:+.3f} to {high:+.3f}), {verdict}."
