"""A model file of format 1, from a project that had started from another. Never made again."""

import json
from pathlib import Path

import pandas

import annotator
from annotator.learn.saved.parts import PARTS, part_fields

SAMPLE = Path(__file__).with_name("format-1")


def test_format_1_gives_the_results_that_it_gave():
    expected = pandas.read_csv(SAMPLE / "results.csv", index_col=0)
    model = annotator.Model.load(SAMPLE / "shapes.model")
    found = model.predict(SAMPLE / "pictures" / name for name in expected.index)
    # Some processors run the encoder in bfloat16.
    pandas.testing.assert_frame_equal(
        found.set_axis(expected.index), expected, check_dtype=False, atol=0.05
    )


def test_every_part_of_format_1_can_still_be_built():
    for name, fields in json.loads((SAMPLE / "parts.json").read_text()).items():
        assert set(fields) <= set(part_fields(PARTS[name])), name
