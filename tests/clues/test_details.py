"""Titles and prices feed the learner, in a project and in a saved model. Answers are simulated."""

import zipfile

import numpy as np
import pandas
import pytest

from annotator import AnnotatorError, Model, Project
from annotator.labels.fields.details import number_in
from annotator.labels.views.filtering.filter import Filter
from annotator.learn.clues.marks import name_marks, text_marks
from annotator.project import OpenProject
from tests.clues.shop import COUNT, IDS, OPTIONS, add, new_shop, right, shop_table
from tests.helpers import read_csv

pytestmark = pytest.mark.filterwarnings("ignore:.*(left empty|stay empty|also reads)")


@pytest.mark.parametrize(
    ("name", "text", "is_found"),
    [
        ("Tshirts", "Nike Men T-Shirt", True),
        ("Navy Blue", "navy-blue top", True),
        ("Men", "Women's top", False),
        ("blue", "blur", False),
        ("grün", "GRUN gestreift", True),
        ("красный", "Красный шарф", True),
        ("红色", "男士红色衬衫", True),
        ("赤", "赤いシャツ", True),
        ("สีแดง", "เสื้อสีแดงสด", True),
        ("लाल", "लाल कुर्ता", True),
        ("3", "size 3", False),
    ],
)
def test_a_name_is_found_in_any_language(name, text, is_found):
    assert bool({*name_marks(name)} & {*text_marks(text)}) == is_found


@pytest.mark.parametrize(
    "text", ["1300.25", "$1,300.25", "1.300,25 €", "1\xa0300,25", "1'300.25", "1.30025e3 kg"]
)
def test_a_number_is_read_as_people_write_it(text):
    assert number_in(text) == 1300.25


def test_marks_stay_what_saved_models_know():
    marks = [106024, 162819, 134906, 167704, 254828, 200887, 205769, 159157, 45751]
    assert text_marks("Red T-shirt") == marks
    assert text_marks("12.5")[-2:] == [141003, 138356]


@pytest.mark.parametrize("with_vectors", [True, False])
def test_names_speak_at_once_and_words_are_learnt(tmp_path, with_vectors):
    project, table = new_shop(tmp_path, with_vectors=with_vectors)
    add(
        project, tmp_path / "titles.csv", table[["title"]].where(np.arange(COUNT)[:, None] % 10 > 0)
    )
    assert right(project, table, "colour") > 0.9 and right(project, table, "line") < 0.45
    assert project.frame()["colour"].isna().all()
    add(project, tmp_path / "answers.csv", table[list(OPTIONS)][:40])
    assert right(project, table, "line") > 0.9 and project.frame()["line"].notna().all()
    project.complete(ignore_details=["Title"])
    assert right(project, table, "colour") < 0.55
    with pytest.raises(AnnotatorError, match="The details are: title"):
        project.complete(ignore_details=["name"])
    project.close()


def test_a_price_is_learnt_and_noise_does_no_harm(tmp_path):
    project, table = new_shop(tmp_path)
    add(project, tmp_path / "answers.csv", table[list(OPTIONS)][:60])
    before = right(project, table, "size")
    random = np.random.default_rng(1)
    prices = table["line"].map({"a": 10, "b": 40, "c": 200}) * random.lognormal(0, 0.15, COUNT)
    add(project, tmp_path / "prices.csv", prices.round(2).rename("price"))
    words = [
        " ".join(random.choice([*["small", "large", "new", "sale", "cotton"]], 3)) for _ in IDS
    ]
    add(project, tmp_path / "noise.csv", pandas.Series(words, table.index, name="blurb"))
    assert right(project, table, "line") > 0.9
    assert right(project, table, "size") >= before - 0.01
    by_price = project.rates(by="price")
    assert by_price["group"].nunique() == 5
    project.close()


def test_details_are_searched_exported_and_merged(tmp_path, cli):
    project, table = new_shop(tmp_path)
    project.close()
    cli("split", "shop.annot", "--people", "al,bo", "--overlap", 1)
    with Project("shop.annot") as main, Project("shop-al.annot") as part:
        add(main, tmp_path / "titles.csv", table[["title"]])
        add(part, tmp_path / "prices.csv", pandas.Series(range(COUNT), table.index, name="price"))
        add(part, tmp_path / "guesses.csv", table[["line"]], hints=True)
        main.merge("shop-al.annot")
        assert list(main.hints()["source"]) == ["guesses.csv"]
    cli("export", "shop.annot", "out.csv", "--values", "answers")
    row = read_csv("out.csv")[7]
    assert (row["title"], row["price"], row["line"]) == (table["title"].iloc[7], "7", "")
    with OpenProject(tmp_path / "shop.annot") as opened:
        found = Filter(text="borealis").apply(opened.labels, {}, np.zeros(1, bool))[1]
    assert list(found) == list(np.flatnonzero(table["line"] == "b"))


@pytest.mark.parametrize("with_vectors", [True, False])
def test_a_saved_model_reads_details_and_keeps_them_private(tmp_path, cli, with_vectors):
    project, table = new_shop(tmp_path, with_vectors=with_vectors)
    add(project, tmp_path / "titles.csv", table[["title"]])
    add(project, tmp_path / "answers.csv", table[list(OPTIONS)][:60])
    project.train("shop.model")
    chances = project.frame("probabilities")["line confidence"][60:]
    project.close()
    with zipfile.ZipFile("shop.model") as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"secret" not in content and b"borealis" not in content

    model = Model.load("shop.model")
    same = model.predict(vectors=shop_table()[1], details=table[["title"]])
    # With vectors, the transductive model knows the project's own rows a little better.
    gaps = abs(same["line confidence"][60:].to_numpy() - chances)
    assert gaps.mean() < 0.01 if with_vectors else gaps.max() < 0.002
    # Nor do a title's rare words move it, so it cannot be asked whether it has seen them.
    titles = {"Title": [table["title"].iloc[0], table["title"].iloc[0] + "0"]}
    seen, unseen = model.predict(vectors=np.zeros((2, 8)), details=titles)["line confidence"]
    assert seen == pytest.approx(unseen, abs=0.005)

    new, vectors = shop_table(seed=5)
    new[["title"]].to_csv("new.csv")
    np.savez("new.npz", ids=IDS, vectors=vectors)
    cli("apply", "shop.model", "new.csv", "out.csv", *["--embeddings", "new.npz"] * with_vectors)
    applied = pandas.read_csv("out.csv", index_col="id")
    assert (applied[["colour", "line"]] == new[["colour", "line"]]).mean(axis=None) > 0.97
    if with_vectors:
        assert "Left empty there: “colour”, “line”" in cli(
            "apply", "shop.model", "new.npz", "b.csv"
        )
        bare = pandas.read_csv("b.csv", index_col="id")
        assert bare["line"].isna().all() and (bare["size"] == new["size"]).mean() > 0.95
        with Project("next.annot", create=True) as started:
            for source in ("shop.model", "new.csv", "new.npz"):
                started.add(source)
            assert right(started, new, "line") > 0.95
