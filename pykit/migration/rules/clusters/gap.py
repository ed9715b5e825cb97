"""The gap statistic."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from pykit.migration.record.syntax import Name, Syntax, call, is_call
from pykit.migration.rules.clusters.operands import as_rows
from pykit.migration.rules.clusters.partitions import ALGORITHMS, R_ITERATIONS
from pykit.migration.rules.shared.arguments import choice_of, chosen, unless
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate.code import Code, NoRule, lambda_, node_of
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.expressions import meaning
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np, pk, rng
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import loop_variables, translate

RULES = ("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")
_BY_NAME = {"cluster::pam": "pam", "cluster::clara": "clara", "factoextra::hcut": "ward.D2"}
Arguments = Sequence[tuple[str | None, Syntax]]


def _name_of(function: Syntax) -> str | None:
    """``package::name``, or None for a function of the script's own."""
    is_name = isinstance(function, Name) and not own_function(function.name)
    return meaning(function)[0] if is_name or is_call(function, "::") else None


def clustering(x: Code, syntax: Syntax, further: Arguments) -> Code:
    """R's function of the rows and k, as one that gives their clusters."""
    function = Function(syntax)
    by_tree = _name_of(syntax) == "factoextra::hcut" and not further
    samples = {"rows": np.asarray(x, dtype="float"), "k": 2}
    with loop_variables(**samples) as (rows, k):
        if by_tree:
            return lambda_([rows, k], pk.hclust(rows, method="ward.D2").cut(k))
        fit = function(rows, k, dots=further)
        if is_a(fit, "KMeans", "KMedoids"):
            return lambda_([rows, k], fit.labels)
        match node_of(fit):
            case ast.Dict([ast.Constant("cluster")], [clusters]):
                return lambda_([rows, k], Code(clusters))
        return lambda_([rows, k], translate(call("$", Given(fit), Name("cluster"))))


def method_options(x: Code, function: Syntax, further: Arguments) -> dict[str, Any]:
    """The arguments of `pk.gap_statistic` that say how rows are clustered."""
    name = _name_of(function)
    given = dict(further)
    if name == "stats::kmeans" and given.keys() <= {"nstart", "iter.max", "algorithm"}:
        options = {key: translate(item) for key, item in given.items()}
        return {
            "nstart": unless(options.get("nstart"), 1),
            "algorithm": choice_of(options.get("algorithm"), ALGORITHMS),
            "max_iter": options.get("iter.max", R_ITERATIONS),
        }
    if name in _BY_NAME and not further:
        return {"method": _BY_NAME[name]}
    return {"method": clustering(x, function, further)}


@rule("cluster::clusGap")
def gap_statistic(
    x: Code,
    FUNcluster: Syntax,
    K_max: Code,
    B: Code | None = None,
    d_power: Code | None = None,
    spaceH0: Code | None = None,
    verbose: Code | None = None,
    dots: SyntaxPairs = (),
) -> Code:
    if verbose:
        raise NoRule("its rule does not print its progress")
    return pk.gap_statistic(
        as_rows(x),
        K_max,
        references=unless(B, 100),
        power=unless(d_power, 1),
        space="original" if chosen(spaceH0, ("scaledPCA", "original")) == "original" else None,
        **method_options(x, FUNcluster, dots),
        seed=rng,
    )


@rule("cluster::maxSE")
def best_k(f: Code, SE_f: Code, method: Code | None = None, SE_factor: Code | None = None) -> Code:
    return base.best_k(f, SE_f, rule=choice_of(method, RULES), errors=unless(SE_factor, 1))


@rule("base::print", first=True)
def show(x: Code, *, method: Code, SE_factor: Code | None = None) -> Effect | None:
    if not is_a(x, "Gap"):
        return None
    return Effect(base.show_gap(x, chosen(method, RULES), errors=SE_factor), value=x)
