"""Tian's protocol on Corel5k. The first run analyses the 4,999 photos."""

from dataclasses import replace

import numpy as np
from common import add_table, data_folder, fresh_project, plot, publish
from corel import add_test_images, lines_of, per_word, summary, test_cells

from annotator.labels.kinds import TAGS
from annotator.labels.settings import CLASSIC, Settings
from annotator.learn.tags.suggester import Suggester
from annotator.training.model_inputs import ClassicSteps, region_features

TAGGERS = {"PLSA-WORDS": "plsa-words", "SSPLSA": "ssplsa", "Default": "auto"}
STEPS = {
    "and Gaussian normalisation": ClassicSteps(weigh_families=False, whiten=False),
    "and weights for the families": ClassicSteps(whiten=False),
    "and whitening": ClassicSteps(),
}
COUNTS = range(2, 11)


def main() -> None:
    data = data_folder(__doc__)
    results = {}
    with fresh_project("corel5k") as project:
        add_table(project, lines_of(data, "train"), data / "corel5k" / "images", absent_is_no=True)
        add_test_images(project, data)
        project.settings = Settings(vocabulary="classic")
        list(project.analyse())

        def run(features: str, settings: Settings) -> None:
            for name, tagger in TAGGERS.items():
                project.settings = replace(settings, tagger=tagger)
                results[name, features] = test_cells(project, data, project.estimates(TAGS).values)

        run("809 features", Settings(vocabulary="classic"))
        # The steps between the two are no settings of the product, so they call the model itself.
        described = project.feature_set().regions(CLASSIC, project.labels.images.live())
        ladder = [["PLSA-WORDS", *summary(*results["PLSA-WORDS", "809 features"])[:4]]]
        for name, steps in STEPS.items():
            model = Suggester(region_features(described, steps)[1], "plsa-words")
            fit = model.fit(project.labels.sheets[TAGS].values, np.zeros((0, 2), int))
            ladder.append([name, *summary(*test_cells(project, data, fit.confidences))[:4]])
        whole = summary(*results["SSPLSA", "809 features"])[:4]
        ladder.append(["and the transductive SVM: SSPLSA", *whole])
        publish("tian-steps", ["On the 809 features", "P", "R", "F1", "N+"], ladder)
        run("region embeddings", Settings())
        project.commit(project.read_vectors(data / "corel5k" / "dinov2-small.npz")[0])
        run("supplied vectors", Settings())

    header = ["Tagger", "Visual words from", "P", "R", "F1", "N+", "P, best 49", "R, best 49"]
    publish("tian", header, [[*key, *summary(*cells)] for key, cells in results.items()])
    curves = {
        ", ".join(key): np.array([np.mean(per_word(*cells, count), axis=1) for count in COUNTS]).T[
            ::-1
        ]
        for key, cells in results.items()
    }
    plot("tian", "mean recall, for 2 to 10 tags an image", "mean precision", curves)


if __name__ == "__main__":
    main()
