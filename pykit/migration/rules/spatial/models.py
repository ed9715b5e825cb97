"""Poisson models of intensity."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, call, is_call, walk
from pykit.migration.rules.graphics.arguments import spelled
from pykit.migration.rules.shared.arguments import choice_of, chosen, only
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import (
    NATIVE,
    is_image,
    is_unmarked_model,
    pattern,
    shape,
    spatstat,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, lambda_
from pykit.migration.translate.names import base, np, pk, py, rng
from pykit.migration.translate.scope import current, holding, named, translate, value

_SAMPLE = numpy.linspace(0.1, 0.9, 5)
_COORDINATES = {Name("x"), Name("y")}
_MARKS, _DOT, _ONE = Name("marks"), Name("."), Constant(1.0, "double")
Term = tuple[Syntax, ...]


def _terms(syntax: Syntax) -> list[Term]:
    """Each term as the variables whose product it is."""
    if syntax == _ONE:
        return []
    if not isinstance(syntax, Call) or syntax.name in ("I", "log", "sqrt", "exp"):
        return [(syntax,)]
    if syntax.name == "polynom" and isinstance(degree := syntax.operands[-1], Constant):
        return [(term,) for term in _monomials(list(syntax.operands[:-1]), int(degree.value))]
    if syntax.name == "(":
        return _terms(syntax.operands[0])
    if syntax.name == "-" and len(syntax.operands) == 2 and (dropped := _terms(syntax.operands[1])):
        return [term for term in _terms(syntax.operands[0]) if set(term) not in map(set, dropped)]
    if syntax.name not in ("+", ":", "*") or len(syntax.operands) != 2:
        raise NoRule(f"its rule does not take {syntax.name} in a trend")
    left, right = map(_terms, syntax.operands)
    products = [a + b for b in right for a in left]
    return {"+": left + right, ":": products, "*": left + right + products}[syntax.name]


def _monomials(variables: list[Syntax], degree: int) -> list[Syntax]:
    def power(variable: Syntax, to: int) -> list[Syntax]:
        return [variable if to == 1 else call("^", variable, Constant(float(to), "double"))][:to]

    found = []
    for total in range(1, degree + 1):
        for second in range(total + 1 if variables[1:] else 1):
            parts = power(variables[0], total - second) + power(variables[-1], second)
            term = call("*", *parts) if parts[1:] else parts[0]
            found.append(term if total == 1 else call("I", term))
    return found


def _covariate(term: Term, data: Code | None) -> Any:
    """A coordinate's name, a function of the coordinates, arithmetic on images, or a factor."""
    if term[1:] and any(_is_factor(part, data) for part in term):
        return tuple(_covariate((part,), data) for part in term)
    if term == (_MARKS,):
        return "marks"
    bare = [part.operands[0] if is_call(part, "I") else part for part in term]  # type: ignore[attr-defined]
    product = bare[0]
    for part in bare[1:]:
        product = call("*", product, part)
    if product in _COORDINATES:
        return spelled(product)
    if any(part in _COORDINATES for part in walk(product) if isinstance(part, Name)):
        with holding({"x": _SAMPLE, "y": _SAMPLE}) as (x, y):
            body = translate(product, x=x, y=y)
            if not (kinds.is_array(body) and kinds.holds(body, "f")):
                raise NoRule("its rule takes no term of both coordinates and images")
        return lambda_([x, y], body)
    source = translate(product, columns_of=data)
    if not (is_image(source) or is_a(source, "Bands", "Tiles") or _is_distance(source)):
        raise NoRule("its rule takes only images, tessellations, marks and coordinates")
    return source


def _is_distance(source: Code) -> bool:
    return getattr(value(source), "__qualname__", "").startswith("distance_function.")


def _is_factor(part: Syntax, data: Code | None) -> bool:
    if not isinstance(part, Name) or part in _COORDINATES:
        return False
    return part == _MARKS or is_a(translate(part, columns_of=data), "Bands", "Tiles")


@spatstat("ppm")
def poisson_model(
    Q: Syntax,
    trend: Syntax | None = None,
    interaction: Syntax | None = None,
    *,
    data: Syntax | None = None,
    covariates: Syntax | None = None,
    nd: Code | None = None,
) -> Code:
    data = covariates if data is None else data
    if isinstance(Q, Call) and Q.name == "~" and len(Q.operands) == 2 and trend is None:
        trend, Q = call("~", Q.operands[1]), Q.operands[0]
    trend = trend or call("~", _ONE)
    if not isinstance(trend, Call) or trend.name != "~":
        raise NoRule("its rule needs the trend written out, and takes no interaction")
    if interaction is not None and not is_call(interaction, "Poisson"):
        raise NoRule("its rule takes no interaction between points")
    table = None if data is None else translate(data)
    return _fitted(translate(Q, columns_of=table), _terms(trend.operands[-1]), data, nd)


def _trends() -> dict[str, tuple[list[Term], Syntax | None]]:
    """For each model's Python name, its terms and how the script wrote its data."""
    return current().script.notes.setdefault("trends of ppm", {})


def _remember(terms: list[Term], data: Syntax | None) -> None:
    script = current().script
    match script.whole_statement:
        case Call(name="<-" | "=", operands=[Name(name=target), Call(name="ppm" | "update")]):
            _trends()[script.names(target)] = terms, data
        case Call(name="for" | "while" | "repeat" | "if" | "{"):  # it may replace any model
            _trends().clear()


@spatstat("stats::update update.ppm")
def update(object: Code, change: Syntax) -> Code | None:
    if not is_a(object, "PoissonModel") or not isinstance(change, Call) or change.name != "~":
        return None
    terms, data = _trends().get(repr(object), (None, None))
    if terms is None or list(map(_label, terms)) != list(value(object).covariates):
        raise NoRule("its rule needs a model that ppm made outside any loop, branch or function")
    *left, right = change.operands
    if left not in ([], [_DOT]):
        raise NoRule("its rule changes only the trend")
    old: Syntax = _ONE
    for term in terms:
        old = call("+", old, reduce(lambda a, b: call(":", a, b), term))
    return _fitted(object.points, _terms(_with_dot(right, old)), data, object.settings["tiles"])


def _with_dot(syntax: Syntax, old: Syntax) -> Syntax:
    if isinstance(syntax, Call) and syntax.name in ("+", "-", ":", "*", "("):
        return call(syntax.name, *(_with_dot(part, old) for part in syntax.operands))
    return old if syntax == _DOT else syntax


def _label(term: Term) -> str:
    return ":".join(map(spelled, term))


def _fitted(x: Code, terms: list[Term], written: Syntax | None, tiles: Code | None) -> Code:
    terms = sorted(dict.fromkeys(terms), key=len)
    data = None if written is None else translate(written)
    for term in terms:
        for at, part in enumerate(term):
            rest = term[:at] + term[at + 1 :]
            if rest and _is_factor(part, data) and rest not in terms:  # R then codes every level
                raise NoRule("its rule takes a factor's interaction only with its main effects")
    sources = {_label(term): _covariate(term, data) for term in terms}
    given: Any = list(sources) if all(isinstance(z, str) for z in sources.values()) else sources
    if value(pattern(x)).marks is not None and (_MARKS,) not in terms:
        raise NoRule("its rule covers a marked pattern only with the marks in the trend")
    _remember(terms, written)
    return pk.poisson_model(x, *([given] if given else []), tiles=tiles, **NATIVE)


def _of_model(names: str, translation: Any) -> None:
    spatstat(names)(lambda object: translation(object) if is_a(object, "PoissonModel") else None)


def _coefficients(fit: Code) -> Code:
    return fit.coefficients if value(fit).covariates else fit.coefficients.set_axis(["log(lambda)"])


def _bic(fit: Code) -> Code:
    fit = named(fit, "fit")
    return np.log(py.len(fit.points)) * py.len(fit.coefficients) - 2 * fit.log_likelihood


_of_model("stats::coef stats::coefficients", _coefficients)
_of_model("stats::vcov", lambda fit: fit.covariance if value(fit).covariates else None)
_of_model("stats::AIC", lambda fit: fit.aic)
_of_model("stats::BIC", _bic)
_of_model("stats::logLik", lambda fit: fit.log_likelihood)
_of_model("base::summary", lambda fit: fit)
kinds.CLASSES_MADE |= {"covariance": ()}


@spatstat("stats::coef stats::coefficients")
def coefficient_table(object: Syntax) -> Code | None:
    """A model stands for its own summary, so only the syntax tells the two apart."""
    match object.operands if isinstance(object, Call) and object.name == "summary" else ():
        case [Name() as name] if is_a(fit := translate(name), "PoissonModel"):
            return base.model_coefficients(fit)
    return None


@spatstat("stats::confint")
def limits(object: Code, *, level: Code | None = None) -> Code | None:
    return base.model_limits(object, level=level) if is_a(object, "PoissonModel") else None


@spatstat("stats::predict predict.ppm")
def predict(
    object: Code,
    *,
    type: Code | None = None,
    dimyx: Code | None = None,
    eps: Code | None = None,
    ngrid: Code | None = None,
    se: Code | bool = False,
) -> Code | None:
    if not is_unmarked_model(object):
        return None
    chosen(type, ("trend", "intensity", "cif"))  # all one for a Poisson model
    pixels = shape(object.points, eps, ngrid if dimyx is None else dimyx)
    return base.intensity_with_errors(object, shape=pixels) if se else object.predict(shape=pixels)


@spatstat("stats::predict predict.ppm")
def predict_at(object: Code, *, locations: Code) -> Code | None:
    if not is_unmarked_model(object) or not is_a(locations, "Points"):
        return None
    locations = named(locations, "locations")
    return object.at(locations.x, locations.y)


@spatstat("stats::fitted fitted.ppm")
def fitted(object: Code, *, dataonly: Code) -> Code | None:
    only(dataonly, "dataonly", True)
    return predict_at(fit := named(object, "fit"), locations=fit.points)


@spatstat("intensity")
def fitted_intensity(X: Code) -> Code | None:
    if not is_unmarked_model(X):
        return None
    return X.predict() if value(X).covariates else X.points.intensity


@spatstat("stats::anova anova.ppm")
def anova(*models: Code, test: Code | None = None) -> Code | None:
    if len(models) < 2 or not all(is_a(model, "PoissonModel") for model in models):
        return None
    only(test, "test", "Chi", "Chisq", "LR", "LRT")
    return base.model_anova(*models, test=False if test is None else None)


def _is_covariate(z: Code) -> bool:
    return is_image(z) or kinds.is_string(z) or _is_distance(z)


@spatstat("rhohat rhohat.ppp")
def covariate_effect(
    object: Code, covariate: Code, *, bw: Code | None = None, jitter: Code | bool = True
) -> Code | None:
    if not _is_covariate(covariate) or not (bw is None or kinds.is_number(bw)):
        return None
    options = {"sigma": bw} | ({"jitter": True, "seed": rng} if jitter else {})
    return pk.covariate_effect(pattern(object), covariate, **options, binned=True, **NATIVE)


def _is_testable(x: Code, covariate: Code) -> bool:
    return _is_covariate(covariate) and value(pattern(x)).marks is None


@spatstat("cdf.test cdf.test.ppp")
def cdf_test(
    X: Code, covariate: Code, test: Code | None = None, *, jitter: Code | bool = True
) -> Code | None:
    only(test, "test", "ks")
    noise = [rng] if jitter else []
    return base.cdf_test(X, covariate, *noise) if _is_testable(X, covariate) else None


@spatstat("berman.test berman.test.ppp")
def berman_test(
    X: Code, covariate: Code, which: Code | None = None, *, jitter: Code | bool = True
) -> Code | None:
    noise, test = [rng] if jitter else [], choice_of(which, ("Z1", "Z2"))
    return (
        base.berman_test(X, covariate, *noise, which=test) if _is_testable(X, covariate) else None
    )


spatstat("auc")(
    lambda X, covariate: base.area_under_roc(X, covariate) if _is_testable(X, covariate) else None
)
spatstat("stats::predict")(
    lambda object: object.predict() if is_a(object, "CovariateEffect") else None
)
spatstat("base::as.function")(lambda x: x.at if is_a(x, "CovariateEffect") else None)
