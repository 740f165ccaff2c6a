"""Has a model guess one crop after another, and keeps each reply so that none is paid for twice."""

import json
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Report
from annotator.features.pools import local_pool
from annotator.guessing.request import REFUSED, CropToGuess, Guesser, GuessJob, NoGuess
from annotator.labels.clues.hints import Said
from annotator.labels.settings import reads_text
from annotator.store.cache.row_store import RowStore, file_key
from annotator.vision.decode import UnreadableImage
from annotator.vision.installing import need_torch

SIDE = 640
REQUESTS_AT_ONCE = 4
# A model that fails so many crops in a row would fail the rest too.
MOST_IN_A_ROW = 8
UNREADABLE = "whose picture cannot be read"
# Options that are less likely than this are not stored.
LEAST_CHANCE = 0.02


def reply_key(job: GuessJob, crop: CropToGuess) -> bytes:
    """Raises OSError if the picture is missing."""
    path = crop.file.path
    asked = job.address.model, job.questions[crop.what]
    return file_key(path, crop.file.look(), *asked, path.name, crop.box)


def kept_replies(job: GuessJob, crops: list[CropToGuess]) -> dict[CropToGuess, Said]:
    found = {}
    with RowStore(job.journal) as journal:
        for crop in crops:
            with suppress(OSError):
                if reply := journal.get(reply_key(job, crop)):
                    found[crop] = json.loads(reply)
    return found


def guess_all(job: GuessJob, report: Report) -> Counter[str]:
    """Put a reply for each crop into the journal. Returns how many were skipped, by cause."""
    report("loading the model", 0, 0)
    guesser = _guesser(job)
    skipped = Counter[str]()
    failures = deque[str](maxlen=MOST_IN_A_ROW)
    stopped = Event()

    def guess(crop: CropToGuess) -> str:
        """Returns why it was skipped, if it was."""
        if stopped.is_set():
            return ""
        try:
            key = reply_key(job, crop)
            picture = crop.file.read(SIDE, [crop.box] if crop.box else None)
        except (OSError, UnreadableImage):
            return UNREADABLE
        pixels = picture.crop(crop.box)
        pixels.thumbnail((SIDE, SIDE))
        try:
            said = guesser.guess(pixels, job.questions[crop.what])
        except NoGuess as cause:
            return str(cause)
        except BaseException:
            stopped.set()
            raise
        with RowStore(job.journal) as journal:
            journal.put([(key, json.dumps(_shortened(said)).encode())])
        return ""

    with local_pool() as pool, ThreadPoolExecutor(REQUESTS_AT_ONCE) as requests:
        executor = requests if job.address.server else pool.executor
        try:
            for done, cause in enumerate(executor.map(guess, job.crops), 1):
                report("guessing", done, len(job.crops))
                skipped.update([cause] if cause else [])
                failures += [] if cause in (UNREADABLE, REFUSED) else [cause]
                if len(failures) == MOST_IN_A_ROW and all(failures):
                    row = f"{len(failures)} pictures in a row {cause}"
                    raise AnnotatorError(f"{job.address.server}: stopped after {row}.")
        finally:
            stopped.set()
    return skipped


def _shortened(said: Said) -> Said:
    return {
        name: {option: round(chance, 3) for option, chance in own.items() if chance >= LEAST_CHANCE}
        if isinstance(own, dict)
        else round(own, 3)
        for name, own in said.items()
    }


def _guesser(job: GuessJob) -> Guesser:
    """Imported late, since each needs large libraries that the others do not."""
    name = job.address.model
    if job.address.server:
        from annotator.guessing.server import ServerGuesser

        return ServerGuesser(job.address)
    need_torch()
    try:
        if reads_text(name):
            from annotator.guessing.names import NameGuesser

            return NameGuesser(name)
        from annotator.guessing.language_model import LanguageModelGuesser

        return LanguageModelGuesser(name)
    except Exception as error:  # The hub's and transformers' errors have no common base.
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise AnnotatorError(
            f"{name} cannot be loaded as a vision-language model: {reason}"
        ) from error
