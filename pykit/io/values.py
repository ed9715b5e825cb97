"""Numbers and labels, however they are spelled."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

PLAIN_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$"


def to_numbers(series: pd.Series) -> np.ndarray:
    """A column as floats, NaN where it is missing or no number.

    `read_table` has already settled decimal and thousands marks, so text is read with a point.

    >>> to_numbers(pd.Series(["1.5", "broken", None, "007"]))
    array([1.5, nan, nan, 7. ])
    """
    if series.dtype.kind in "biuf":
        return series.to_numpy(dtype=float, na_value=np.nan)
    texts = to_texts(series)
    numbers = keep(texts, matches(texts, PLAIN_NUMBER)).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True)


def fold_label(label: object) -> str:
    """What is left of a label without its case, stray spaces and closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split()).removesuffix(".")


def relabel(series: pd.Series, labels: list[object]) -> pd.Series:
    """Rename a categorical's levels in order, merging equal names; None makes a level missing."""
    renumbered, levels = pd.factorize(pd.Series(labels))
    codes = np.append(renumbered, -1)[series.cat.codes]
    merged = pd.Categorical.from_codes(codes, levels, ordered=series.cat.ordered)
    return pd.Series(merged, index=series.index, name=series.name)


def to_texts(series: pd.Series) -> pa.Array:
    """A column as one Arrow array of stripped text."""
    return joined(to_text_chunks(series))


def to_text_chunks(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    return stripped(pa.array(series.astype("str"), pa.large_string()))


def joined(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(texts, pa.ChunkedArray):
        return texts
    return texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()


def raw_bytes(texts: pa.Array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Views of each chunk's UTF-8, and of the edges of its cells in that.

    A look at these costs a fraction of Arrow's functions, and mostly shows that none is needed.
    """
    for chunk in getattr(texts, "chunks", [texts]):
        if len(chunk):
            _, offsets, data = chunk.buffers()
            kind = np.int64 if chunk.type == pa.large_string() else np.int32
            edges = np.frombuffer(offsets, kind)[chunk.offset :][: len(chunk) + 1]
            if edges[-1] > edges[0]:
                own = np.frombuffer(data, np.uint8)[edges[0] : edges[-1]]
                yield own, edges - edges[0] if edges[0] else edges


def may_be_padded(texts: pa.Array) -> bool:
    """False if every cell starts and ends with a visible ASCII character."""
    for data, edges in raw_bytes(texts):
        signed = data.view(np.int8)  # bytes beyond ASCII are negative
        if signed.min() <= ord(" ") and any(
            signed.take(ends, mode="clip").min() <= ord(" ") for ends in (edges, edges - 1)
        ):
            return True
    return False


def stripped(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(texts) if may_be_padded(texts) else texts


def normalise(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    """One Unicode spelling for each letter. NFKC also makes full-width digits plain."""
    if all(data.max() < 128 for data, _ in raw_bytes(texts)):
        return texts
    encoded = joined(texts.dictionary_encode())
    spellings = [unicodedata.normalize(form, text) for text in encoded.dictionary.to_pylist()]
    respelled = pa.array(spellings, texts.type)
    return texts if respelled.equals(encoded.dictionary) else respelled.take(encoded.indices)


def matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, pattern)


def keep(texts: pa.Array, wanted: pa.Array) -> pa.Array:
    """The texts, with nulls in place of those that are not wanted."""
    return texts if count(wanted) == filled(texts) else pc.if_else(wanted, texts, None)


def count(flags: pa.Array) -> int:
    return pc.sum(flags, min_count=0).as_py()


def filled(texts: pa.Array) -> int:
    return len(texts) - texts.null_count


def all_match(texts: pa.Array, pattern: str) -> bool:
    return count(matches(texts, pattern)) == filled(texts)
