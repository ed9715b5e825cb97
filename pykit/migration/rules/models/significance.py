"""Tests of significance."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, call, word
from pykit.migration.rules.models.formulas import data_of, is_formula, variables_of
from pykit.migration.rules.shared.arguments import chosen, operand
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import Arguments, twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import current, named, translate

_SIDES = ("two.sided", "less", "greater")
_ADJUSTMENTS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")
_LEVEL = "conf_level:level"
kinds.CLASSES_MADE["levene_test"] = ("data.frame",)


def _samples(arguments: Arguments) -> None:
    """With a formula, the second argument is the data. Without one, R ignores the data."""
    formula, data = arguments.pop("formula", None), arguments.pop("data", None)
    if formula is not None:
        arguments["x"], data = formula, arguments["x"] if data is None else data
    if not is_formula(arguments["x"]):
        if is_a(arguments["x"], "Fit"):
            raise NoRule("its rule takes samples, not a fit")
        return
    second = arguments.pop("y" if "y" in arguments else "by", None)
    data = data_of(second if data is None else data)
    variables = variables_of(arguments["x"], data)
    arguments["data"] = (
        variables if data is None else py.dict(data, **variables) if variables else data
    )


def _of_samples(names: str, function: str, parameters: str, **choices: Any) -> None:
    parameters = f"{parameters} formula data subset=None na_action=None ..."
    twin(names, function, parameters, unnamed=2, adapt=_samples, **choices)


_of_samples(
    "stats::t.test",
    "t_test",
    f"x y alternative mu paired var_equal:equal_var {_LEVEL}",
    alternative=_SIDES,
)
_of_samples(
    "stats::wilcox.test",
    "wilcox_test",
    f"x y alternative mu paired exact correct conf_int {_LEVEL} tol_root=None digits_rank=inf",
    alternative=_SIDES,
)
_of_samples("stats::var.test", "var_test", f"x y ratio alternative {_LEVEL}", alternative=_SIDES)
_of_samples("stats::oneway.test", "oneway_test", "x y var_equal:equal_var")
for _name in ("kruskal", "bartlett", "fligner"):
    _of_samples(f"stats::{_name}.test", f"{_name}_test", "x g:by")

_OF_COUNTS = {
    "chisq": "x y correct p rescale_p simulate_p_value=False",
    "mcnemar": "x y correct",
    "fisher": f"x y workspace=None hybrid=False alternative conf_int=True {_LEVEL}",
    "prop": f"x n p alternative {_LEVEL} correct",
    "binom": f"x n p alternative {_LEVEL}",
}
for _name, _parameters in _OF_COUNTS.items():
    twin(f"stats::{_name}.test", f"{_name}_test", _parameters, unnamed=2, alternative=_SIDES)

twin(
    "stats::cor.test",
    "cor_test",
    f"x y alternative method exact {_LEVEL} continuity=False ...",
    unnamed=2,
    applies=lambda x: not is_formula(x),
    alternative=_SIDES,
    method=("pearson", "kendall", "spearman"),
)


@rule("stats::cor.test")
def correlation_of_formula(formula: Syntax, data: Code, **options: Syntax) -> Code | None:
    match formula:
        case Call(Name("~"), ((_, Call(Name("+"), ((_, x), (_, y)))),)):
            return translate(call("cor.test", x, y, **options), columns_of=named(data, "rows"))
    return None


twin("stats::shapiro.test", "shapiro_test", "x")
twin("nortest::ad.test", "anderson_test", "x")
twin("tseries::jarque.bera.test", "jarque_bera_test", "x")
twin("stats::p.adjust", "p_adjust", "p method n", method=_ADJUSTMENTS)
twin(
    "stats::pairwise.t.test",
    "pairwise_t_test",
    "x g:by p_adjust_method:adjustment pool_sd paired alternative",
    unnamed=2,
    adjustment=_ADJUSTMENTS,
    alternative=_SIDES,
)
twin(
    "stats::pairwise.wilcox.test",
    "pairwise_wilcox_test",
    "x g:by p_adjust_method:adjustment paired exact correct",
    unnamed=2,
    adjustment=_ADJUSTMENTS,
)
twin(
    "stats::power.t.test",
    "power_t_test",
    "n delta sd sig_level power type:kind alternative",
    unnamed=0,
    kind=("two.sample", "one.sample", "paired"),
    alternative=("two.sided", "one.sided"),
)


twin(
    "stats::friedman.test",
    "friedman_test",
    "y groups blocks",
    unnamed=3,
    applies=lambda y: not is_formula(y),
)


@rule("stats::friedman.test", first=True)
def friedman_of_formula(formula: Syntax, data: Code | None = None) -> Code | None:
    match formula:
        case Call(name="~", operands=[y, Call(name="|", operands=[groups, blocks])]):
            table = None if data is None else named(data, "rows")
            return base.friedman_test(*(operand(one, table) for one in (y, groups, blocks)))
    return None


twin("stats::Box.test", "box_test", "x lag type:kind fitdf", kind=("Box-Pierce", "Ljung-Box"))
twin(
    "stats::power.prop.test",
    "power_prop_test",
    "n p1 p2 sig_level power alternative",
    unnamed=0,
    alternative=("two.sided", "one.sided"),
)
twin("pwr::pwr.anova.test", "anova_power", "k n f sig_level power", unnamed=0)
twin(
    "pwr::pwr.t.test",
    "t_test_power",
    "n d sig_level power type:kind alternative",
    unnamed=0,
    kind=("two.sample", "one.sample", "paired"),
    alternative=_SIDES,
)
twin("effsize::cohen.d", "cohens_d", "x y pooled=True paired=False data", unnamed=2, adapt=_samples)


@rule("car::leveneTest")
def levene_test(
    y: Code, group: Code | None = None, center: Syntax | None = None, *, data: Code | None = None
) -> Code | None:
    arguments = {"x": y, "by": group, "data": data}
    _samples(arguments)
    centre = None if center is None else word(center)
    if center is not None and centre not in ("mean", "median"):
        return None
    by = [] if arguments.get("by") is None else [group]
    return base.levene_test(
        y, *by, data=arguments.get("data"), center="mean" if centre == "mean" else None
    )


@rule("stats::ks.test")
def ks_test(
    x: Code,
    y: Syntax,
    dots: list[Any],
    *,
    alternative: Code | None = None,
    exact: Code | None = None,
) -> Code | None:
    name = word(y) or ""
    is_function = name.startswith("p") and not current().has(name)
    if is_formula(x) or (dots and not is_function):
        return None
    other = Function(Name(name)).taking(x, dots=dots) if is_function else as_list(translate(y))
    side = chosen(alternative, _SIDES)
    return base.ks_test(x, other, alternative=None if side == _SIDES[0] else side, exact=exact)
