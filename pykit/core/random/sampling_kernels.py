"""The Mersenne-Twister and the ways of sampling from it.

`state` holds the position and then the generator's 624 words.
"""

from __future__ import annotations

import numpy as np

from pykit.core.threads import kernel


@kernel(refcounts=False)
def _twist(state: np.ndarray) -> None:
    for i in range(1, 228):
        state[i] = _twisted(state[i], state[i + 1], state[i + 397])
    for i in range(228, 624):
        state[i] = _twisted(state[i], state[i + 1], state[i - 227])
    state[0], state[624] = 0, _twisted(state[624], state[1], state[397])


@kernel(forceinline=True, refcounts=False)
def _twisted(word: int, following: int, far: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return far ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF)


@kernel(forceinline=True, refcounts=False)
def _tempered(word: int) -> int:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ word >> 18


@kernel(forceinline=True, refcounts=False)
def _as_share(word: int) -> float:
    """The word over 2³². R never returns 0."""
    return max((np.int32(word - 2**31) + 2.0**31) * 2.0**-32, 0.5 / (2**32 - 1))


@kernel(forceinline=True, refcounts=False)
def _word(state: np.ndarray) -> int:
    if state[0] >= 624:
        _twist(state)
    state[0] += 1
    return _tempered(state[np.uintp(state[0])])


@kernel(refcounts=False)
def uniform(state: np.ndarray) -> float:
    return _as_share(_word(state))


@kernel(forceinline=True, refcounts=False)
def _mask(n: int) -> int:
    """The least run of bits that covers the numbers below n."""
    mask = n - 1
    for shift in (1, 2, 4, 8, 16):
        mask |= mask >> shift
    return mask


@kernel(forceinline=True, refcounts=False)
def _bits(state: np.ndarray, mask: int) -> int:
    """R takes them 16 from a word, and uses a second word from 16 on."""
    value = _word(state) >> 16
    return (value << 16 | _word(state) >> 16 if mask >= 0xFFFF else value) & mask


@kernel(refcounts=False)
def _index(state: np.ndarray, n: int, rounding: bool) -> int:
    if rounding:
        return int(n * uniform(state))
    mask, value = _mask(n), n
    while value >= n:
        value = _bits(state, mask)
    return value


@kernel(refcounts=False)
def fill_uniform(state: np.ndarray, out: np.ndarray) -> None:
    while len(out):
        if state[0] >= 624:
            _twist(state)
        words = state[1 + state[0] :][: len(out)]
        for i in range(len(words)):
            out[i] = _as_share(_tempered(words[i]))
        state[0], out = state[0] + len(words), out[len(words) :]


@kernel(refcounts=False)
def fill_indices(state: np.ndarray, n: int, rounding: bool, out: np.ndarray) -> None:
    mask, done = _mask(n), 0
    while done < len(out):
        out[done] = value = _index(state, n, True) if rounding else _bits(state, mask)
        done += value < n


@kernel
def draw_from_pool(state: np.ndarray, pool: np.ndarray, rounding: bool, out: np.ndarray) -> None:
    for i in range(len(out)):
        slot = _index(state, len(pool) - i, rounding)
        out[i], pool[slot] = pool[slot], pool[len(pool) - i - 1]


@kernel
def draw_samples(
    state: np.ndarray, n: int, sizes: np.ndarray, rounding: bool, out: np.ndarray
) -> None:
    pool, at = np.arange(n), 0
    for size in sizes:
        draw_from_pool(state, pool, rounding, out[at : at + size])
        for i in range(size):  # only the places of those drawn, and the last few, have changed
            pool[out[at + i]], pool[n - 1 - i] = out[at + i], n - 1 - i
        at += size


@kernel
def sort_descending(shares: np.ndarray, order: np.ndarray) -> None:
    """Heapsort, which is not stable but leaves equal shares in the order that R draws them."""
    size = len(shares)
    for root in range(size // 2 - 1, -1, -1):
        _sift(shares, order, root, size)
    for end in range(size - 1, 0, -1):
        shares[0], shares[end] = shares[end], shares[0]
        order[0], order[end] = order[end], order[0]
        _sift(shares, order, 0, end)


@kernel
def _sift(shares: np.ndarray, order: np.ndarray, parent: int, size: int) -> None:
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and shares[child + 1] < shares[child]:
            child += 1
        if shares[parent] <= shares[child]:
            return
        shares[parent], shares[child] = shares[child], shares[parent]
        order[parent], order[child] = order[child], order[parent]
        parent = child


@kernel
def draw_in_turn(state: np.ndarray, shares: np.ndarray, order: np.ndarray, out: np.ndarray) -> None:
    """Without replacement: each draw is in proportion to the shares that remain."""
    total = 1.0
    for i in range(len(out)):
        last = len(shares) - i - 1
        target, chosen, mass = total * uniform(state), 0, shares[0]
        while chosen < last and mass < target:
            chosen += 1
            mass += shares[chosen]
        out[i] = order[chosen]
        total -= shares[chosen]
        for j in range(chosen, last):
            shares[j], order[j] = shares[j + 1], order[j + 1]


@kernel
def fill_alias_table(cutoffs: np.ndarray, queue: np.ndarray, aliases: np.ndarray) -> None:
    """Walker's alias method (Ripley 1987, Stochastic Simulation, algorithm 3.13B).

    `cutoffs` come as n times the shares. `queue` lists those under 1 and then the donors.
    """
    size, donor = len(cutoffs), 0
    while donor < size and cutoffs[queue[donor]] < 1:
        donor += 1
    for position in range(size - 1):
        if donor == size or position >= donor:
            break
        short, giver = queue[position], queue[donor]
        aliases[short] = giver
        cutoffs[giver] += cutoffs[short] - 1
        if cutoffs[giver] < 1:
            donor += 1


@kernel
def draw_aliased(
    state: np.ndarray, cutoffs: np.ndarray, aliases: np.ndarray, rounding: bool, out: np.ndarray
) -> None:
    for i in range(len(out)):
        if rounding:
            position = uniform(state) * len(cutoffs)
            slot = int(position)
            kept = position < cutoffs[slot] + slot
        else:
            slot = _index(state, len(cutoffs), rounding)
            kept = uniform(state) < cutoffs[slot]
        out[i] = slot if kept else aliases[slot]
