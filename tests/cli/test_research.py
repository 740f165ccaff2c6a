import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from tests.helpers import attribute_data, read_csv

HOSTILE = "<script>alert(1)</script> $x^$"


def write_table(name, cells, categories):
    rows = [
        f"{i},c{categories[i]},{'test' if i % 4 == 0 else 'train'},"
        + ",".join(map(str, row)).replace("-1", "")
        for i, row in enumerate(cells)
    ]
    Path(name).write_text("\n".join([f"id,category,split,a,b,{HOSTILE}", *rows]))


@pytest.fixture
def data(cli):
    features, categories, truth, given = attribute_data(200, 3)
    write_table("t.csv", given, categories)
    write_table("truth.csv", truth, categories)
    np.savez("v.npz", ids=list(map(str, range(200))), vectors=features)
    for source in ("t.csv", "v.npz"):
        cli("import", "p.annot", source)
    return categories, truth, given


def probabilities(cli):
    cli("export", "p.annot", "p.npz", "--values", "probabilities")
    return np.load("p.npz")["values"]


def test_evaluate_equals_scikit_learn(cli, data):
    _, truth, given = data
    result = json.loads(cli("evaluate", "p.annot", "truth.csv", "--json"))
    values = probabilities(cli)
    cli("export", "p.annot", "c.npz", "--fill")
    said = np.load("c.npz")["values"] == 1
    pairs = [(t[g < 0], v[g < 0]) for t, v, g in zip(truth.T, values.T, given.T, strict=True)]
    assert result == pytest.approx(
        {
            "cells": (given < 0).sum(),
            "columns": 3,
            "wrong": (truth != said)[given < 0].sum(),
            "mAP": np.mean([average_precision_score(*pair) for pair in pairs]),
            "mAUC": np.mean([roc_auc_score(*pair) for pair in pairs]),
            "F1": f1_score(truth[given < 0], said[given < 0]),
            "macro_F1": f1_score(truth * (given < 0), said & (given < 0), average="macro"),
        }
    )
    assert "none of the project's open cells" in cli("evaluate", "p.annot", "t.csv", fails=True)


def test_a_test_splits_answers_never_reach_the_other_estimates(cli, data):
    categories, truth, given = data
    assert "train" in cli("complete", "p.annot", "--learn-from", "trian", fails=True)
    cli("complete", "p.annot", "--learn-from", "Train")
    before = probabilities(cli)
    test = np.arange(200) % 4 == 0
    cli("export", "p.annot", "o.csv", "--answers-only", "test")
    assert [row["a"] == "" for row in read_csv("o.csv")] == (test & (given[:, 0] < 0)).tolist()
    write_table("more.csv", np.where(test[:, None], 1 - truth, given), categories)
    cli("import", "p.annot", "more.csv")
    np.testing.assert_equal(probabilities(cli)[~test], before[~test])
    cli("complete", "p.annot", "--learn-from", "all")
    assert not np.allclose(probabilities(cli)[~test], before[~test], atol=0.05)


def test_the_report_stands_alone_and_shows_names_as_text(cli, data):
    cli("report", "p.annot", "r.html")
    tags = []
    links = []
    texts = []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.handle_starttag = lambda tag, attributes: (
        tags.append(tag),
        links.extend(value for name, value in attributes if name.endswith(("href", "src"))),
    )
    parser.feed(Path("r.html").read_text("utf-8"))
    assert tags.count("svg") == 4 and "script" not in tags
    assert all(link.startswith(("#", "data:")) for link in links)
    assert texts.count(HOSTILE) == 5 and {"own vectors", "project revision", "Estimated"} <= set(
        texts
    )


def test_split_merge_and_agreement(cli, data):
    cli("split", "p.annot", "--people", "ann, bob", "--overlap", 1)
    for person, value in (("ann", 1), ("bob", 0)):
        Path("a.csv").write_text(f"id,new\n0,{value}\n1,1\n2,0\n")
        cli("import", f"p-{person}.annot", "a.csv", "--author", person)
    assert "disagree in 1 cell" in cli("merge", "p.annot", "p-ann.annot", "p-bob.annot")
    assert "Nothing new" in cli("merge", "p.annot", "p-bob.annot")
    assert "0.44" in (said := cli("agreement", "p.annot")) and "66.7 %" in said
    assert "not an annotator project" in cli("merge", "p.annot", "a.csv", fails=True)


@pytest.mark.filterwarnings("error:Glyph")
def test_a_report_keeps_emoji_without_a_warning(cli, data):
    Path("t.csv").write_text(Path("t.csv").read_text().replace(",a,", ",🐕,"), "utf-8")
    cli("import", "p.annot", "t.csv")
    cli("report", "p.annot", "r.html")
    assert "🐕</text>" in Path("r.html").read_text("utf-8")


def test_the_report_has_guidelines_category_counts_and_confusions(cli, data):
    Path("schema.yaml").write_text("guideline: Judge <only> what you see.\nfields: {a: yes/no}")
    cli("import", "p.annot", "schema.yaml")
    cli("report", "p.annot", "r.html")
    texts = []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.feed(Path("r.html").read_text("utf-8"))
    words = " ".join(" ".join(texts).split())
    count = (data[0] == 0).sum()
    assert f"c0 {count} {count}" in words
    assert "Judge <only> what you see." in words and "% of the answers guessed" in words
