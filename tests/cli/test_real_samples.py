"""Files that other tools wrote, from the shared data folder."""

import json

import pytest

# Images, items, and attribute cells answered yes.
SAMPLES = {
    "formats/coco/labelme_export/annotations.json": (3, 12, 0),
    "formats/cvat/project/annotations.xml": (6, 12, 9),
    "formats/fashionpedia/sample/sample.json": (2, 12, 20),
    "formats/labelme/polygons": (3, 18, 0),
    "formats/labelme/image_flags": (2, 2, 2),
    "formats/mulan/dense_flags/flags.arff": (0, 194, 658),
    "formats/open_images/v6": (3, 2, 2),
    "formats/via/v2/sherlock_ep01_tracks_FRCNN.csv": (266, 427, 0),
    "formats/voc/labelme_export": (3, 9, 0),
    "formats/xanylabeling/shape_flags": (1, 4, 4),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_imports_once_and_exports(cli, shared_data, sample):
    cli("import", "p.annot", shared_data / sample)
    assert "Nothing new" in cli("import", "p.annot", shared_data / sample)
    counts = json.loads(cli("info", "p.annot", "--json"))
    assert (counts["images"], counts["items"], counts["yes"]) == SAMPLES[sample]
    assert f"{counts['items']:,} items × " in cli("export", "p.annot", "o.xlsx")
