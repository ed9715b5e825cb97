"""Taking in all the partitions: which rows are used, in which periods, and where."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.io.tables import BATCH_ROWS
from pykit.spatial.geometry.grid import Bounds
from pykit.spatial.geometry.projection import Projection
from pykit.workflows.flow.partitions import Runner
from pykit.workflows.flow.periods import Periods
from pykit.workflows.flow.trips import parsing, rejection
from pykit.workflows.flow.trips.area import Area
from pykit.workflows.flow.trips.events import KINDS, EventStore
from pykit.workflows.flow.trips.sources import Layout, Source
from pykit.workflows.flow.trips.stations import first_sightings
from pykit.workflows.screening import Screen

MAX_PERIODS = 20_000
_SAMPLED_ROWS = 200_000
_LISTED_SPANS = 6


@dataclass(frozen=True)
class Rows:
    """Every input row's reason for rejection, 0 if it was used, source after source."""

    names: list[str]
    sizes: np.ndarray
    reasons: np.ndarray

    @property
    def rejected(self) -> int:
        return int(np.count_nonzero(self.reasons))

    @property
    def used(self) -> int:
        return len(self.reasons) - self.rejected

    def identify(self, trips: np.ndarray) -> dict[str, Any]:
        """The `row` column, and `file` beside it if there are several."""
        if len(self.names) == 1:
            return {"row": trips + 1}
        offsets = np.cumsum(self.sizes) - self.sizes
        source = np.searchsorted(offsets, trips, side="right") - 1
        files = pd.Categorical.from_codes(source, self.names)
        return {"file": files, "row": trips - offsets[source] + 1}

    def tally(self) -> dict[str, int]:
        """Rejected rows by reason, the commonest first."""
        counts = np.bincount(self.reasons[self.reasons > 0])
        order = np.argsort(-counts, kind="stable")
        return {rejection.REASONS[code]: int(counts[code]) for code in order if counts[code]}


@dataclass(frozen=True)
class Intake:
    rows: Rows
    periods: Periods
    spans: list[str]  # the stretches of days with trips, in words
    zone: tzinfo | None
    projection: Projection
    bounds: Bounds
    store: EventStore
    by_district: np.ndarray  # (2, districts)
    stations: pd.DataFrame  # lon and lat by name


def take_in(
    sources: list[Source], area: Area | None, period: int, runner: Runner, *, clip: bool = False
) -> Intake:
    """Trips outside the `area` are listed as rejected, but stay among the events unless `clip`."""
    jobs = (
        (frame, index, source.layout, area, clip)
        for index, source in enumerate(sources)
        for frame in source.partitions(local=runner.local)
    )
    known = [source.rows for source in sources]
    total = None if None in known else sum(-(-(rows or 1) // BATCH_ROWS) for rows in known)
    parts = runner.keep(_read, jobs, "Reading trips", total if runner.local else None)
    pa.default_memory_pool().release_unused()

    origins, sizes, days = zip(*_each(runner, _count, parts), strict=True)
    if not sum(sizes):
        raise InputError(f"{sources[0].name} holds no trips")
    offsets = (np.cumsum(sizes) - sizes).tolist()
    step = -(-sum(sizes) // _SAMPLED_ROWS)
    jobs_by_offset = [(part, offset, step) for part, offset in zip(parts, offsets, strict=True)]
    places = Screen.fit(
        *np.dstack(runner.fetch(rejection.sample_places, jobs_by_offset, "Sampling"))
    )
    del jobs_by_offset
    spans = rejection.spans_of(pd.concat(days).groupby(level=0).sum())
    strays, kept_spans = rejection.stray_days(spans), rejection.describe_spans(spans)
    screened = ((part, places, strays) for part in _handed_over(parts))
    parts = runner.keep(rejection.reject_strays, screened, "Screening", len(sizes))

    reasons, found = zip(*_each(runner, _reasons_and_extent, parts), strict=True)
    by_source = np.bincount(origins, sizes, len(sources)).astype(np.int64)
    rows = Rows([source.name for source in sources], by_source, np.concatenate(reasons))
    extents = [extent for extent in found if extent]
    if not rows.used:
        causes = "; ".join(f"{count:,} × {reason}" for reason, count in rows.tally().items())
        raise InputError(f"no row holds a usable trip ({causes})")
    periods = _periods(extents, period, kept_spans)
    projection = area.projection() if area and clip else _projection(extents)
    stations = first_sightings([seen for extent in extents for seen in extent.sightings])

    placed = (
        (part, offset, periods, projection, stations.index, clip)
        for part, offset in zip(_handed_over(parts), offsets, strict=True)
    )
    pieces = runner.keep(parsing.to_events, placed, "Projecting", len(sizes))
    counts, boxes, districts = zip(
        *_each(runner, parsing.count_events, pieces, periods.count), strict=True
    )
    box = np.vstack(boxes)
    by_district = np.zeros((len(KINDS), len(area.shapes) if area else 1), np.int64)
    for counted in districts:
        by_district[:, : counted.shape[1]] += counted
    bounds = (*box[:, :2].min(axis=0), *box[:, 2:].max(axis=0))
    store = EventStore(runner, pieces, np.array(counts))
    return Intake(
        rows, periods, kept_spans, extents[0].zone, projection, bounds, store, by_district, stations
    )


def _read(
    frame: pd.DataFrame, source: int, layout: Layout, area: Area | None, clip: bool
) -> parsing.Trips:
    trips = rejection.reject_faults(parsing.parse(frame, source, layout, area))
    return rejection.reject_outside(trips) if clip else trips


def _count(trips: parsing.Trips) -> tuple[int, int, pd.Series]:
    return trips.source, len(trips.reason), rejection.trips_by_day(trips)


def _reasons_and_extent(trips: parsing.Trips) -> tuple[np.ndarray, parsing.Extent | None]:
    return rejection.reject_outside(trips).reason, parsing.find_extent(trips)


def _each(runner: Runner, function: Any, parts: list[Any], *shared: Any) -> list[Any]:
    return runner.fetch(function, [(part, *shared) for part in parts], "Counting")


def _handed_over(parts: list[Any]) -> Iterator[Any]:
    """Empty the list as it is read, so that each partition is freed once it has been used."""
    while parts:
        yield parts.pop(0)


def _periods(extents: list[parsing.Extent], length: int, spans: list[str]) -> Periods:
    first = min(extent.clock[0] for extent in extents)
    last = max(extent.clock[1] for extent in extents)
    count = last // length - first // length + 1
    if count > MAX_PERIODS:
        raise InputError(
            f"the trips take {count:,} periods, which is above the limit of {MAX_PERIODS:,}. They "
            f"run from {listed_spans(spans)}. Check those dates, or use fewer days or a longer "
            f"{option('period')}"
        )
    return Periods(length, first // length, count)


def listed_spans(spans: list[str]) -> str:
    return " and ".join(spans[:_LISTED_SPANS]) + " and more" * (len(spans) > _LISTED_SPANS)


def _projection(extents: list[parsing.Extent]) -> Projection:
    """About the whole degrees nearest the first trip, so that no later trip can move a cell."""
    _, lon, lat = min(extent.earliest for extent in extents)
    return Projection(float(round(lon)), float(np.clip(round(lat), -89, 89)))
