"""Trains each built-in task under the defaults, and measures its F1 on a test set.

usage: accuracy.py BUILD SHARED
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import row, table


def main(build: Path, shared: Path) -> None:
    def amortix(*words: object) -> str:
        command = [str(own) for own in (build / "apps/cli/amortix", *words)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    conll04 = [shared / f"corpora/conll04-{part}.json" for part in ("train", "dev", "test")]
    ewt = [shared / f"corpora/en_ewt-up-{part}.conllu.gz" for part in ("dev", "test")]
    table("accuracy", "Corpus", "Labelled", "Micro F1")
    for corpus, schema, (*train, test) in (
        ("CoNLL04", shared / "streams/er-conll04.schema.json", conll04),
        ("EWT", shared / "streams/srl-ewt.schema.json", ewt),
        ("EWT", Path(__file__).parents[1] / "examples/upos.schema.json", ewt),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            weights, predicted = Path(scratch, "weights"), Path(scratch, test.name.removesuffix(".gz"))
            # The schema of srl-ewt lacks the corpus's rarest roles.
            amortix("train", "--schema", schema, *train, "--ignore-unknown-labels", "-o", weights)
            amortix("predict", "--weights", weights, test, "-o", predicted)
            figures = json.loads(amortix("evaluate", "--schema", schema, test, predicted, "--json"))
        for part, own in figures.items():
            if not part.startswith("strict"):
                row(corpus, part, f"{own['micro']['f1']:.1f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
