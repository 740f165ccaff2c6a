"""The `annotator` command. Background processes import this too, so it loads nothing by itself."""

import multiprocessing
import os
import sys

INTERRUPTED = 130


def main() -> None:
    multiprocessing.freeze_support()
    from annotator.cli.main import main

    try:
        main()
    except (SystemExit, KeyboardInterrupt) as end:
        if isinstance(end, SystemExit) and end.code != INTERRUPTED:
            raise
        print("Interrupted. What was finished is kept.", file=sys.stderr, flush=True)
        # Files are closed by now. Python would still wait for each thread's batch of pictures.
        sys.stdout.flush()
        os._exit(INTERRUPTED)


if __name__ == "__main__":
    main()
