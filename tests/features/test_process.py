from annotator.exchange.importing.options import ImportOptions
from annotator.features.messages import Search, SearchFailed
from annotator.features.pools import local_pool
from annotator.features.process import _AnalysisLoop
from annotator.labels.settings import CLASSIC, Settings
from tests.helpers import draw_pictures


class ScriptedChannel:
    def __init__(self, *turns):
        self.turns = list(turns)
        self.sent = []

    def take_all(self, wait):
        assert self.turns or not wait, "the loop has gone to sleep"
        return {type(message): message for message in self.turns.pop(0)} if self.turns else {}

    def send(self, message):
        self.sent.append(message)


def test_analysis_goes_on_after_a_search_has_failed(project, tmp_path):
    folder = draw_pictures(tmp_path / "pictures")
    project.commit(project.read_source(folder, ImportOptions()).edit)
    project.settings = Settings(encoder=CLASSIC)
    channel = ScriptedChannel([project.analysis_plan()], [Search("a red disc")])
    with local_pool(spare=1000) as pool:
        loop = _AnalysisLoop(channel, pool)
        loop.turn()
        while channel.sent[-1].stage:
            loop.turn()
    (failed,) = [message for message in channel.sent if isinstance(message, SearchFailed)]
    assert "does not read text" in failed.reason
    assert project.feature_set().items().known.all()
