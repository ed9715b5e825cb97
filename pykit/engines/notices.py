"""One-line remarks on standard error. `logging.getLogger("pykit")` silences or redirects them."""

import functools
import logging


@functools.cache
def notify_once(text: str) -> None:
    logging.getLogger("pykit").warning(text)
