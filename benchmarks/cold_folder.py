"""From launching on 4,000 pictures never seen before to questions with estimates from them.

A field is typed at once, and the encoder is downloaded. Needs a screen.
"""

import shutil
import time

LAUNCHED = time.perf_counter()
PAGE = 40


def main() -> None:
    from common import SCRATCH, data_folder, publish
    from screen import Screen, until

    from annotator.labels.edits.schema_operations import apply_schema
    from annotator.labels.fields.schema import typed_schema
    from annotator.labels.kinds import ATTRIBUTES

    folder = SCRATCH / "cold"
    shutil.rmtree(folder, ignore_errors=True)
    copying = time.perf_counter()
    folder.mkdir(parents=True)
    # File by file, since a read-only folder's project would be kept elsewhere, with its cache.
    for picture in (data_folder(__doc__) / "catalogue" / "images").iterdir():
        shutil.copyfile(picture, folder / picture.name)
    start = LAUNCHED + time.perf_counter() - copying
    screen = Screen(folder)
    screen.workspace.do(apply_schema, typed_schema("colour: black, white"))
    guide = screen.window.parts.guide
    guide.next()

    def analysed() -> int:
        return int(screen.workspace.estimates[ATTRIBUTES].likeness.vectors.any(axis=1).sum())

    stages = {
        "The first question": lambda: guide.asked,
        "Estimates from some pictures": analysed,
        f"Estimates from a page of {PAGE}": lambda: analysed() >= PAGE,
    }
    rows = [[name, until(is_reached, 50) - start] for name, is_reached in stages.items()]
    screen.window.close()
    publish("cold-folder", ["From launch to", "Seconds"], rows)


if __name__ == "__main__":
    main()
