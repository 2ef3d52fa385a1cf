"""The server with no deadline, so that it always waits for its model."""

import math
import sys
from contextlib import ExitStack
from unittest.mock import patch

from repofill.cli.main import main
from repofill.completion.deadline import KeyTimer
from repofill_index.ngram.predictor import Predictor

NO_DEADLINE = (sys.executable, "-m", "benchmarks.keys.unhurried")
MODEL_ALONE = (*NO_DEADLINE, "alone")

if __name__ == "__main__":
    with ExitStack() as patches:
        patches.enter_context(patch.object(KeyTimer, "deadline", lambda _: math.inf))
        if sys.argv[1] == "alone":
            del sys.argv[1]
            patches.enter_context(patch.object(Predictor, "predict", lambda *_, **__: []))
        main()
