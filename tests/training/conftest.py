import pytest

from annotator.labels.edit import Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN, How
from annotator.labels.tables import NONE
from tests.helpers import attribute_data


@pytest.fixture
def answered(project):
    features, categories, _, given = attribute_data()
    draft = Draft(project.labels, "simulated")
    draft.terms("categories", "abcd")
    rows = draft.add("items", len(given), id=list(map(str, range(len(given)))))
    draft.choose("categories", NONE, rows, categories, How.IMPORTED)
    for column, said in zip(draft.terms(ATTRIBUTES, "stuvwxyz"), given.T, strict=True):
        draft.answer(ATTRIBUTES, column, rows[said != OPEN], said[said != OPEN], How.IMPORTED)
    draft.edit.vectors.append(Vectors("items", rows, features))
    project.commit(draft.edit)
    return project
