"""The `annotator` command. Background processes import this too, so it loads nothing by itself."""

import multiprocessing


def main() -> None:
    multiprocessing.freeze_support()
    from annotator.cli.main import main

    main()


if __name__ == "__main__":
    main()
