"""The car-buyer paper's workflow, from a survey to its segments."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.cluster.hclust.native import LINKAGES
from pykit.cluster.kmeans.kmeans import KMEANS
from pykit.core.arguments import one_of, positive, whole
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.random.stream import RandomStream
from pykit.workflows.checks import Checks, require_r
from pykit.workflows.engines import Engines
from pykit.workflows.saving import paths_among
from pykit.workflows.segment.codebook.cleaning import Cleaned, clean
from pykit.workflows.segment.codebook.coding import CODINGS
from pykit.workflows.segment.codebook.inference import complete
from pykit.workflows.segment.codebook.spec import Spec, Variable
from pykit.workflows.segment.codebook.spec_file import read_spec
from pykit.workflows.segment.codebook.survey_table import is_synthetic, read_survey, source_name
from pykit.workflows.segment.fitting.adjustment import adjust
from pykit.workflows.segment.fitting.comparisons import check_engines, compare_methods
from pykit.workflows.segment.fitting.design import with_design
from pykit.workflows.segment.fitting.latent_classes import LCA
from pykit.workflows.segment.fitting.solution import NoSegments, Solution, solve, with_gap
from pykit.workflows.segment.options import METHODS, Options, default_metric, parse_ks
from pykit.workflows.segment.outputs.names import check_names
from pykit.workflows.segment.result import Segmentation as Segmentation


def segment(
    survey: str | os.PathLike[str] | pd.DataFrame,
    *,
    k: int | str | Iterable[int] = "2-8",
    spec: str | os.PathLike[str] | Mapping[str, Any] | Spec | None = None,
    weight: str | None = None,
    strata: str | None = None,
    psu: str | None = None,
    id: str | None = None,
    coding: str = "balanced",
    method: str = "kmeans",
    metric: str | None = None,
    layered: bool = False,
    layer_k: int | str | Iterable[int] = "2-4",
    compare: bool = False,
    short_form: int | None = None,
    seed: int | None = 1,
    nstart: int = 10,
    algorithm: str = "pam",
    linkage: str = "ward.D2",
    eps: float | None = None,
    min_points: int | None = None,
    permutations: int = 19,
    bootstraps: int = 20,
    engine: str | Mapping[str, str] = "auto",
    check: bool = False,
    encoding: str | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Segmentation:
    """Clean, weight and code a survey, find its segments, and say how far to trust them.

    Time grows in proportion to the rows: past stated sizes the fit and the statistics use
    random samples, which the result's `sampled` lists.

    Parameters
    ----------
    survey : path or DataFrame
        A row for each respondent.
    k : int, str or iterable of int
        The numbers of segments to try, such as 4, "2-8" or [3, 5]. The best is chosen.
    spec : path or mapping, optional
        A spec.toml, or a mapping with its keys. Whatever it leaves unsaid is inferred, and a
        column that could be read two ways is left out and named in `doubts`.
    weight, strata, psu : str, optional
        The columns of the survey's weights, strata and first-stage clusters.
    id : str, optional
        The column to write beside each respondent's segment, and nowhere else.
    coding : {"balanced", "paper"}
        "balanced" gives each variable the same total variance, times its priority. "paper"
        has one-hot columns, integer codes and unscaled numbers.
    method : {"kmeans", "kmedoids", "hclust", "dbscan", "lca"}
        "lca" fits latent classes, and chooses k by BIC.
    metric : {"euclidean", "gower"}, optional
        By default Gower's, but Euclidean for k-means, latent classes and the paper's coding.
    layered : bool
        Segment by the first tier of variables, then divide each segment by the other tiers.
    layer_k : int, str or iterable of int
        The numbers of parts to try within each segment.
    compare : bool
        Also run the other methods, side by side.
    short_form : int, optional
        The number of questions in the short form. By default it is chosen; 0 makes none.
    seed : int, optional
        As for R's `set.seed`. None draws one, which is recorded.
    nstart : int
        Random starts of k-means or of latent classes.
    algorithm : {"pam", "alternate", "clara"}
        For k-medoids. The paper describes "alternate".
    linkage : str
        For `hclust`.
    eps, min_points : optional
        For DBSCAN. By default 1% of the rows make a neighbourhood dense, and several radii are
        tried.
    permutations, bootstraps : int
        Refits for the comparison with chance and for stability. 0 leaves that step out.
    engine : str or mapping
        One engine for all the methods that have it, or one by method, as in `engines`.
    check : bool
        Also `crosscheck` the methods used. `checks.not_checked` names the other parts.
    encoding, skip, sheet, decimal : optional
        As for `read_table`.

    Returns
    -------
    Segmentation
        With `labels`, `segments`, `scores`, `portraits`, `plot()` and `save(folder)`.

    Notes
    -----
    Coding: a nominal variable has a 0/1 column for each level, and an ordinal one its codes. A
    variable shares its priority with those derived from it, and Gower's distance takes priorities
    as column weights. If some rows share no answer, Gower's methods are fitted without the
    sparsest, which then join the nearest segment (or the noise). With `resample`, rows are drawn at
    even steps along the summed weights, up to 20,000,000; rows not drawn still get a segment.

    Chance: segments must pass each shuffle, and the shuffles' mean by 0.01 in silhouette and by
    three standard deviations and 2% in variance explained. Chance and stability use the weights,
    but shuffle and redraw single rows, natively. A second-layer segment's stability is measured
    within its parent. DBSCAN's noise has a silhouette of 0. The gap is that of k-means on the coded
    columns, with squared distances and `permutations` reference sets; DBSCAN has no gap or elbow.
    Of a wide survey, chance and the gap take the rows that hold 150,000 coded cells, and at least
    300. R's k-means and PAM take no weights, so ``engine="r"`` with margins needs `resample`, and
    `check` runs them unweighted. The seed is set before each fit.

    Portraits give a number's mean, an ordinal's median level and a nominal's commonest. An effect
    is Cohen's h for a share, and in standard deviations for a number. Association is Cramér's V or
    eta. A share's interval is ``svyciprop``'s Wilson interval, and a mean's is ``svyby``'s with
    Student's t on the segment's clusters less its strata. P-values are ``regTermTest``'s and
    ``svychisq``'s, or without a design Welch's and Pearson's; a table too sparse or large gets
    Bonferroni's bound over its pairs. Clusters count as drawn with replacement, and one alone in
    its stratum is centred on the mean of all. A segment within one cluster gets no intervals.
    Design columns make no segments, except strata that the spec lists as a variable.

    Latent classes are fitted by EM. BIC uses Kish's effective size, and classes beat chance if
    theirs is below that of one class. Variables count as nominal, without priorities, and a number
    with over 11 values is cut into five bands. Missing answers are left out of the likelihood, and
    of a variable and its recodings only one is used.

    The short form adds questions one at a time, from the 30 that tell most alone, to a linear
    discriminant rule. It stops at the fewest that come within two points of the best accuracy with
    up to ten. Each of five folds chooses its own questions. DBSCAN has no short form.

    References
    ----------
    Chen, Liu and Wan (2023), Academic Journal of Science and Technology 8(3), 74-80.
    Hennig (2007), Cluster-wise assessment of cluster stability, CSDA 52, 258-271.

    Examples
    --------
    >>> import pykit as pk
    >>> result = pk.segment(pk.synthetic_survey(600), k="2-4", coding="paper")
    >>> result.k, result.variables.set_index("variable")["distance_share"].idxmax()
    (2, 'age')
    >>> (result.save("segments") / "report.html").exists()
    True
    """
    one_of("method", method, METHODS)
    one_of("coding", coding, CODINGS)
    metric = one_of("metric", metric or default_metric(method, coding), ("euclidean", "gower"))
    if method in ("kmeans", "lca") and metric == "gower":
        raise InputError(f"{option('metric', 'gower')} needs method kmedoids, hclust or dbscan")
    if method != "dbscan" and not compare and (eps, min_points) != (None, None):
        raise InputError(f"{option('eps')} and {option('min_points')} need method dbscan")
    options = Options(
        ks=parse_ks("k", k),
        method=method,
        metric=metric,
        coding=coding,
        seed=int(RandomStream(seed).seed or 0),
        nstart=whole("nstart", nstart),
        algorithm=one_of("algorithm", algorithm, ("pam", "alternate", "clara")),
        linkage=one_of("linkage", linkage, LINKAGES),
        eps=None if eps is None else positive("eps", eps, or_zero=True),
        min_points=None if min_points is None else whole("min_points", min_points),
        permutations=whole("permutations", permutations, minimum=0),
        bootstraps=whole("bootstraps", bootstraps, minimum=0),
    )
    if 0 < options.permutations < 5:
        raise InputError(f"permutations must be 0, or 5 or more; got {permutations}")
    inner_ks = parse_ks("layer_k", layer_k)
    engines, checks = Engines(engine, (method, *METHODS, "silhouette", "rake")), Checks()
    if method == "lca":
        engines.settle("lca", LCA)
    length = None if short_form is None else whole("short_form", short_form, minimum=0)
    given = read_spec(spec)
    if check:
        require_r(KMEANS)

    table = read_survey(survey, encoding=encoding, skip=skip, sheet=sheet, decimal=decimal)
    named = {"weight": weight, "strata": strata, "psu": psu, "id": id}
    cleaned = clean(table, _usable(complete(with_design(given, table, named), table), len(table)))
    variables, later = _tiers(_usable(cleaned.spec, len(cleaned.answers)), layered)
    adjustment = adjust(cleaned, engines, options.seed, checks if check else None)
    first = solve(cleaned.spec, variables, cleaned.answers, adjustment.weights, options, engines)
    first = with_gap(first)
    inner = replace(options, ks=inner_ks)
    splits = [
        _split(cleaned, later, adjustment.weights, first.labels == parent, inner, engines)
        for parent in range(first.k)
    ]
    check_names(cleaned.spec, sum(split.k if split else 1 for split in splits))
    if check:
        check_engines(first, checks)
        for part, asked in {"the second layer": layered, "the other methods": compare}.items():
            if asked:
                checks.skip(part, "only the main method's first layer is repeated")
    return Segmentation(
        source=source_name(survey),
        synthetic=is_synthetic(survey),
        settings=_settings(options, inner_ks if layered else None)
        | {"short_form": length}
        | {part: name for part, name in named.items() if name},
        checks=checks,
        comparison=compare_methods(first) if compare else None,
        _inputs=paths_among(survey),
        _engines=engines,
        _cleaned=cleaned,
        _adjustment=adjustment,
        _first=first,
        _splits=tuple(splits),
    )


def _usable(spec: Spec, rows: int) -> Spec:
    if rows < 3:
        raise InputError(f"the survey needs at least 3 usable rows to be segmented, got {rows}")
    if not spec.clustering:
        reasons = [
            f"{v.name!r}: {v.doubt if v.readings else v.reason}" for v in spec.variables.values()
        ]
        raise InputError(
            f"no column can make segments ({'; '.join(reasons[:8])}); "
            "give columns that vary a role in a spec"
        )
    return spec


def _tiers(spec: Spec, layered: bool) -> tuple[list[Variable], list[Variable]]:
    """The variables of the first layer, and those of the second."""
    if not layered:
        return spec.clustering, []
    first = [variable for variable in spec.clustering if spec.tier_of(variable) == 1]
    later = [variable for variable in spec.clustering if spec.tier_of(variable) > 1]
    if not first or not later:
        raise InputError(
            f"layered needs variables in tier 1 and in a later tier, got {len(first)} and "
            f"{len(later)}; set tier = 2 for some in the spec"
        )
    return first, later


def _split(
    cleaned: Cleaned,
    variables: list[Variable],
    weights: np.ndarray | None,
    members: np.ndarray,
    options: Options,
    engines: Engines,
) -> Solution | None:
    """A first-layer segment's own segments, unless it cannot be divided."""
    if not variables:
        return None
    answers, own = cleaned.answers[members], None if weights is None else weights[members]
    try:
        return solve(cleaned.spec, variables, answers, own, options, engines)
    except NoSegments:
        return None


def _settings(options: Options, layer_ks: tuple[int, ...] | None) -> dict[str, Any]:
    """The options that had an effect, under the names that `segment` takes."""
    owners = {
        "nstart": "lca" if options.method == "lca" else "kmeans",
        "algorithm": "kmedoids",
        "linkage": "hclust",
    }
    owners |= {"eps": "dbscan", "min_points": "dbscan"}
    settings = {"k": options.ks, **asdict(options), "layered": bool(layer_ks)}
    del settings["ks"]
    if layer_ks:
        settings["layer_k"] = layer_ks
    return {n: v for n, v in settings.items() if owners.get(n, options.method) == options.method}
