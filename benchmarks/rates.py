"""How far the rates by category lie from the truth, and how often their intervals hold it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas
from common import data_parser, publish
from labeller import Labeller
from protocol import from_nothing, in_parallel

PERCENTS = {"catalogue": (5, 10, 20, 30), "apascal": (2, 5)}
APASCAL_ITEMS = 3000


class Run(NamedTuple):
    name: str
    seed: int
    validation: bool


def shares(labeller: Labeller, values: np.ndarray) -> pandas.Series:
    """By category, field and option, counted in a table of values."""
    fields = list(labeller.project.labels.fields)
    table = pandas.DataFrame(
        {own.name: np.array(own.options)[values[:, place]] for place, own in enumerate(fields)}
    )
    long = table.rename(columns={"category": "group"}).melt("group", None, "field", "option")
    return long.groupby(["group", "field"])["option"].value_counts(normalize=True)


def points_off(found: pandas.Series, truth: pandas.Series) -> float:
    """Half the summed absolute error over a field's options, averaged over groups and fields."""
    errors = found.fillna(0).sub(truth, fill_value=0).abs()
    return float(50 * errors.groupby(["group", "field"]).sum().mean())


def judged(labeller: Labeller) -> list[float]:
    truth = shares(labeller, labeller.truth)
    columns = labeller.project.rates(None, {labeller.what: labeller.estimates})
    rates = pandas.DataFrame(dict(columns)).set_index(["group", "field", "option"])
    true = truth.reindex(rates.index, fill_value=0)
    holds = (rates["low"] - 1e-6 <= true) & (true <= rates["high"] + 1e-6)
    return [
        points_off(rates["share"], truth),
        points_off(shares(labeller, labeller.cells().completed), truth),
        100 * float((rates["high"] - rates["low"]).median()),
        100 * float(holds.mean()),
        100 * float(holds[(true > 0) & (true < 1)].mean()),
    ]


def follow(data: Path, run: Run) -> list[list[float]]:
    part = slice(APASCAL_ITEMS if run.name == "apascal" else None)
    found = []
    with from_nothing(data, run.name, run.seed, part=part, validation=run.validation) as labeller:
        labeller.looks_again = False
        for percent in PERCENTS[run.name]:
            labeller.answer_questions(labeller.share(percent))
            found.append(judged(labeller))
            print(run, percent, np.round(found[-1], 1), flush=True)
    return found


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--validation", action="store_true", help="the items to tune on")
    given = parser.parse_args()
    rows = []
    for name, percents in PERCENTS.items():
        runs = [Run(name, seed + 1, given.validation) for seed in range(given.seeds)]
        means = np.mean(in_parallel(follow, given.data, runs), axis=0)
        rows += [[name, f"{own} %", *row] for own, row in zip(percents, means, strict=True)]
    header = ["Dataset", "Answered", "Points off", "By counting the export", "Median width"]
    header += ["Intervals that held, %", "Of shares between 0 and 1, %"]
    publish("rates-validation" if given.validation else "rates", header, rows)


if __name__ == "__main__":
    main()
