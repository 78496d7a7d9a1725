import json

import pytest


@pytest.fixture(scope="session")
def ways(rsabench):
    """The options for each engine, for the lower paths, and for threads."""
    engines = [engine["name"] for engine in json.loads(rsabench("list").stdout)["engines"]]
    threaded = ["--engine", "lanes" if "lanes" in engines else "mont", "--threads", "3"]
    capped = [["--engine", "lanes", "--max-path", "avx2"]] * ("lanes" in engines)
    return [*(["--engine", name] for name in engines), ["--portable"], *capped, threaded]
