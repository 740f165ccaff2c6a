#!/usr/bin/env bash
# Makes .venv with annotator in it; with "dev", the test and lint tools too.
# Does nothing when that is done already and pyproject.toml has not changed.
set -euo pipefail
cd "$(dirname "$0")/.."

extra=${1:-}
stamp=".venv/installed-${extra:-app}"
cmp -s pyproject.toml "$stamp" && exit 0

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    { echo "annotator needs Python 3.11 or newer. Set PYTHON to one." >&2; exit 1; }
[ -d .venv ] || "$python" -m venv .venv
echo "Installing into .venv. The first time, this downloads PyTorch and takes a few minutes." >&2
.venv/bin/python -m pip install --quiet --editable ".${extra:+[$extra]}"
cp pyproject.toml .venv/installed-app
cp pyproject.toml "$stamp"
