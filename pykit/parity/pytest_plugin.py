"""The pytest fixture `r`. Every run of pytest loads this file, so it imports nothing heavy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pykit").addoption(
        "--r-update",
        action="store_true",
        help="ask R again, and renew the answers that the fixture `r` keeps beside the tests",
    )


@pytest.fixture
def r(request: pytest.FixtureRequest) -> Iterator[Any]:
    """`pk.r`'s run, call and data, replayed from r_answers/ beside the test. Needs no R."""
    from pykit.parity.answers import Answers, answers_file

    path = answers_file(request.path, request.node.nodeid.partition("::")[2])
    answers = Answers(path, update=request.config.getoption("--r-update"))
    yield answers
    answers.close()
