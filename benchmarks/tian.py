"""Tian's protocol on Corel5k. The first run analyses the 4,999 photos."""

from dataclasses import replace

import numpy as np
from common import data_folder, plot, publish
from measures import per_word, summary
from protocol import CorelSplit, add_features, scratch_project

from annotator.labels.kinds import TAGS
from annotator.labels.settings import CLASSIC, Settings
from annotator.learn.memo import Memo
from annotator.learn.methods import tag_models
from annotator.learn.stacking.pipeline import Pipeline
from annotator.learn.stacking.problem import Inputs, Problem, tag_targets
from annotator.training.inputs.reduction import ClassicSteps, region_features

TAGGERS = {"PLSA-WORDS": "plsa-words", "SSPLSA": "ssplsa", "Default": "auto"}
STEPS = {
    "and Gaussian normalisation": ClassicSteps(weigh_families=False, whiten=False),
    "and weights for the families": ClassicSteps(whiten=False),
    "and whitening": ClassicSteps(),
}
COUNTS = range(2, 11)


def main() -> None:
    split = CorelSplit(data_folder(__doc__))
    results = {}
    with scratch_project("corel5k") as project:
        split.add_to(project, split.tagged)
        project.settings = Settings(vocabulary="classic")
        list(project.analyse())

        def run(features: str, settings: Settings) -> None:
            for name, tagger in TAGGERS.items():
                project.settings = replace(settings, tagger=tagger)
                results[name, features] = split.cells(project, project.estimates(TAGS).values)

        run("809 features", Settings(vocabulary="classic"))
        # The steps between the two are no settings of the product, so they call the model itself.
        described = project.feature_set().regions(CLASSIC, project.labels.images.live())
        ladder = [["PLSA-WORDS", *summary(*results["PLSA-WORDS", "809 features"])[:4]]]
        for name, steps in STEPS.items():
            regions = region_features(described, steps)[1]
            features = regions.regions.wholes
            answers = project.labels.sheets[TAGS].values
            targets = tag_targets(answers, range(answers.shape[1]))
            problem = Problem(Inputs(features, features[:, :0]), targets, regions=regions)
            pipeline = Pipeline(tag_models("plsa-words"), problem, Memo())
            chances = np.hstack([pipeline.chances(target) for target in targets])
            ladder.append([name, *summary(*split.cells(project, chances))[:4]])
        whole = summary(*results["SSPLSA", "809 features"])[:4]
        ladder.append(["and the transductive SVM: SSPLSA", *whole])
        publish("tian-steps", ["On the 809 features", "P", "R", "F1", "N+"], ladder)
        run("region embeddings", Settings())
        add_features(project, split.folder)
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
