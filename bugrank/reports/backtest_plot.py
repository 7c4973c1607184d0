"""A back-test's curves as a picture: hits by units read, or for an order by density, recall by lines read."""

import io
from collections.abc import Sequence
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.common.wording import plural_of
from bugrank.documents.backtest import LINE_SHARES, BacktestDocument
from bugrank.evaluation.measures import mean_curves, mean_recall_curves
from bugrank.reports.sentences import ranker_name

FORMATS = {"png": "Software", "svg": "Date", "pdf": "CreationDate"}  # with the metadata that would differ between runs
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_STYLES = {
    "bugrank": ("#0072B2", "-"),
    "logistic": ("#56B4E9", "--"),
    "hotspots": ("#D55E00", "-."),
    "bugspots": ("#E69F00", "--"),
    "size": ("#009E73", ":"),
    "lines added": ("#009E73", ":"),
    "churn": ("#CC79A7", "-."),
    "fix count": ("#000000", ":"),
    "chance": ("#999999", "-"),
}


def picture_format(path: Path) -> str:
    ending = path.suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise BugrankError(f"cannot tell what kind of picture {path} should be. End its name in .png, .svg or .pdf.")
    return ending


def render(backtest: BacktestDocument, ending: str) -> bytes:
    from matplotlib.figure import Figure

    plural, days = plural_of(backtest["level"]), backtest["horizon_days"]
    places: Sequence[float]
    if backtest["by"] == "density":
        curves = {name: [100 * y for y in curve] for name, curve in mean_recall_curves(backtest["cutoffs"]).items()}
        places, first = [100 * share for share in LINE_SHARES], len(LINE_SHARES) // 2
        across, up = "% of the lines read, from the top", f"% found of the {plural} fixed within {days} days"
    else:
        curves = mean_curves(backtest["cutoffs"])
        places, first = range(1, len(curves["bugrank"]) + 1), max(50, backtest["k"])
        across, up = f"{plural} read, from the top", f"of those, fixed within {days} days: |S@k ∩ B|"
    figure = Figure(figsize=(10, 4.2), dpi=110, layout="constrained")
    near, whole = figure.subplots(1, 2)
    for axes, reach in ((near, first), (whole, None)):
        for name, curve in curves.items():
            colour, dashes = _STYLES[name]
            ours = name == "bugrank"
            style = {"color": colour, "lw": 1.2 + ours, "zorder": 2 + ours}
            axes.plot(places[:reach], curve[:reach], dashes, label=ranker_name(name), **style)
        axes.set(xlabel=across, xlim=(0, None), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    near.set_ylabel(up)
    whole.legend(frameon=False)
    figure.suptitle(f"Back-test to {backtest['as_of'][:10]}, mean over {len(backtest['cutoffs'])} cut-offs")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=ending, metadata={FORMATS[ending]: None})
    return buffer.getvalue()
