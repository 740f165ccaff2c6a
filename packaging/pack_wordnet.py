"""Rebuilds annotator/resources/wordnet-nouns.zip from WordNet 3.0, as in Debian's wordnet-base.

python packaging/pack_wordnet.py /usr/share/wordnet
"""

import re
import sys
import zipfile
from pathlib import Path

source = Path(sys.argv[1])
resources = Path(__file__).parents[1] / "annotator" / "resources"
with zipfile.ZipFile(resources / "wordnet-nouns.zip", "w") as archive:
    for name in ("data.noun", "index.noun", "noun.exc"):
        archive.writestr(zipfile.ZipInfo(name), (source / name).read_bytes(), zipfile.ZIP_LZMA)
# The licence, which must go with every copy, heads each file as numbered lines.
notice = re.findall(r"^  \d+ (.*?) *$", (source / "index.noun").read_text(), re.MULTILINE)
(resources / "wordnet-licence.txt").write_text("\n".join(notice) + "\n")
