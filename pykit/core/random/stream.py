"""R's random numbers, so that a seed draws in Python what it draws in R."""

from __future__ import annotations

import functools
import secrets
from typing import Any

import numpy as np

from pykit.core.arguments import case_weights, floats, one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.random import sampling_kernels as kernels
from pykit.core.random.distributions import INVERSION, Distributions

SAMPLE_KINDS = ("Rounding", "Rejection")
LARGEST_INTEGER = 2**31 - 1

_WORDS = 624
# set.seed fills the words from a congruential generator.
_MULTIPLIER, _DISCARDED = 69069, 51
# The head of .Random.seed: the generator + 100 x the normal kind + 10000 x the sample kind.
_MERSENNE_TWISTER = 3
_HASHED_ABOVE = 10**7
_ALIASED_ABOVE = 200


@functools.lru_cache(maxsize=8)  # refits use one seed hundreds of times
def _seeded_state(word: int) -> np.ndarray:
    words = [word := (_MULTIPLIER * word + 1) % 2**32 for _ in range(_DISCARDED + _WORDS)]
    return np.array([_WORDS, *words[_DISCARDED:]], np.int64)


class RandomStream(Distributions):
    """R's default generator, the Mersenne-Twister, as ``set.seed(seed)`` leaves it.

    Pass one as `seed` to several calls and they draw in turn, as the lines of an R script do,
    whichever engine runs each. `copy.deepcopy` gives a stream that draws the same on its own.

    `runif`, `rnorm`, `rbinom` and their like draw what R's functions do. Each gives an array of `n`
    draws, or one number if `n` is left out. Their parameters may be arrays, which are recycled.

    Parameters
    ----------
    seed : int, optional
        As for `set.seed`. By default one is drawn, and kept as the attribute `seed`.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" is how R sampled before version 3.6.

    Notes
    -----
    ``stream.sample(n, size)`` is R's ``sample.int(n, size) - 1``. `state` is R's ``.Random.seed``,
    and `from_state` resumes from one. R's other generators are not supported.

    References
    ----------
    Matsumoto and Nishimura (1998), Mersenne Twister, ACM TOMACS 8, 3-30.

    Examples
    --------
    >>> import pykit as pk
    >>> pk.RandomStream(1).runif(3)  # set.seed(1); runif(3)
    array([0.26550866, 0.3721239 , 0.57285336])
    >>> pk.RandomStream(1).sample(10, 4) + 1  # set.seed(1); sample(10, 4)
    array([9, 4, 7, 1])
    """

    def __init__(self, seed: int | None = None, *, sample_kind: str = "Rejection") -> None:
        if seed is None:
            seed = secrets.randbelow(LARGEST_INTEGER)
        word = whole("seed", seed, minimum=-LARGEST_INTEGER, maximum=LARGEST_INTEGER)
        self.seed: int | None = word
        self._head = _MERSENNE_TWISTER + 100 * INVERSION
        self.sample_kind = sample_kind
        self._state = _seeded_state(word).copy()

    @classmethod
    def from_state(cls, state: Any) -> RandomStream:
        """The stream at `state`: the 626 integers of R's ``.Random.seed``, or of `state`."""
        stream = cls(0)
        stream.seed, stream.state = None, state
        return stream

    @property
    def state(self) -> list[int]:
        """R's ``.Random.seed`` at this point, as plain integers. Assign to it to move there."""
        return [self._head, *self._state.astype(np.uint32).view(np.int32).tolist()]

    @state.setter
    def state(self, state: Any) -> None:
        # R shows the word -2^31 as NA.
        values = floats("state", state, missing=True)
        words = np.nan_to_num(values, nan=-(2**31)).astype(np.int64)
        if not (
            len(words) == _WORDS + 2
            and words[0] % 100 == _MERSENNE_TWISTER
            and 0 <= words[0] // 10000 < len(SAMPLE_KINDS)
            and 0 <= words[1] <= _WORDS
            and words[3:].any()
        ):
            raise InputError(
                f"state must be the {_WORDS + 2} integers of .Random.seed under R's "
                f"Mersenne-Twister, got {len(words)} that start with {words[:2].tolist()}"
            )
        self._head, self._state = int(words[0]), words[1:] % 2**32

    @property
    def sample_kind(self) -> str:
        return SAMPLE_KINDS[self._head // 10000]

    @sample_kind.setter
    def sample_kind(self, kind: str) -> None:
        at = SAMPLE_KINDS.index(one_of("sample_kind", kind, SAMPLE_KINDS))
        self._head = self._head % 10000 + 10000 * at

    def for_r(self) -> np.ndarray:
        """`state` as the argument of ``with_stream`` in ``r_scripts/core/random.R``."""
        return np.array(self.state, np.float64)

    def _for_kernel(self) -> tuple[np.ndarray, bool]:
        """The live state, which a kernel's draws advance, and whether samples are rounded."""
        return self._state, self.sample_kind == "Rounding"

    def sample(
        self, n: int, size: int | None = None, *, replace: bool = False, prob: Any = None
    ) -> np.ndarray:
        """R's ``sample.int(n, size, replace, prob) - 1``: `size` positions from 0 to n - 1.

        `size` is `n` by default. `prob` holds n weights, which need not sum to 1.
        """
        n = whole("n", n, minimum=0, maximum=LARGEST_INTEGER)
        size = whole(
            "size",
            n if size is None else size,
            minimum=0,
            maximum=LARGEST_INTEGER if replace and n else n,
        )
        out, rounding = np.empty(size, np.int64), self.sample_kind == "Rounding"
        if prob is not None and n:
            return self._weighted(_shares(prob, n, 1 if replace else size), replace, out)
        if replace or size < 2:
            kernels.fill_indices(self._state, n, rounding, out)
        elif n > _HASHED_ABOVE and size <= n / 2:
            # From a population this large, R draws with replacement and skips the repeats.
            drawn: dict[int, None] = {}
            while len(drawn) < size:
                drawn.update(dict.fromkeys(self.sample(n, size - len(drawn), replace=True)))
            out[:] = list(drawn)
        else:
            kernels.draw_from_pool(self._state, np.arange(n), rounding, out)
        return out

    def samples(self, n: int, sizes: Any) -> np.ndarray:
        """``sample(n, size)`` for each of `sizes` in turn, end to end, in one quick call."""
        sizes = np.array(sizes, np.int64, ndmin=1)
        if not 0 <= sizes.min() <= sizes.max() <= n <= _HASHED_ABOVE:
            return np.concatenate([self.sample(n, size) for size in sizes])
        out = np.empty(sizes.sum(), np.int64)
        kernels.draw_samples(self._state, int(n), sizes, self.sample_kind == "Rounding", out)
        return out

    def _weighted(self, shares: np.ndarray, replace: bool, out: np.ndarray) -> np.ndarray:
        n = len(shares)
        if replace and (n * shares > 0.1).sum() > _ALIASED_ABOVE:
            cutoffs, aliases = n * shares, np.arange(n)
            queue = np.concatenate([aliases[cutoffs < 1], aliases[cutoffs >= 1][::-1]])
            kernels.fill_alias_table(cutoffs, queue, aliases)
            kernels.draw_aliased(self._state, cutoffs, aliases, self.sample_kind == "Rounding", out)
            return out
        order = np.arange(n)
        kernels.sort_descending(shares, order)
        if replace:
            return order[np.searchsorted(np.cumsum(shares)[:-1], self.runif(len(out)))]
        kernels.draw_in_turn(self._state, shares, order, out)
        return out

    def __repr__(self) -> str:
        return f"RandomStream(seed={self.seed}, sample_kind={self.sample_kind!r})"


def resolve_seed(seed: int | RandomStream | None) -> tuple[RandomStream, int | list[int]]:
    """The stream that a method draws from, and what its settings record as the seed.

    The record is a whole number, or for a shared stream its state before the call. Either,
    passed as `seed`, repeats the call.
    """
    if isinstance(seed, RandomStream):
        return seed, seed.state
    if isinstance(seed, list):
        return RandomStream.from_state(seed), list(seed)
    stream = RandomStream(seed)
    assert stream.seed is not None
    return stream, stream.seed


def _shares(prob: Any, n: int, needed: int) -> np.ndarray:
    weights = case_weights(prob, n, name="prob")
    assert weights is not None
    if (found := np.count_nonzero(weights)) < max(needed, 1):
        raise InputError(f"prob must have {max(needed, 1)} or more values above 0, got {found}")
    total = np.cumsum(weights)[-1]  # in order, as R adds them
    return weights / positive("the sum of prob", total)
