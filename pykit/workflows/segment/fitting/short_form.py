"""The few questions that best recover the segments, by linear discriminants."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pykit.workflows.segment.codebook.coding import Coding, fit_coding
from pykit.workflows.segment.codebook.spec import Spec
from pykit.workflows.segment.fitting.clustering import subsample
from pykit.workflows.segment.model import Rule

SHORT_FORM_ROWS = 5_000
FOLDS = 5
# By default the form has the fewest questions that come this near the accuracy of the longest.
MOST_QUESTIONS, NEAR = 10, 0.02
# Only so many questions, the most telling ones singly, are tried at each step.
_CANDIDATES = 30
# Keeps the sums solvable where a question alone settles the segment, or levels add up to 1.
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Selection:
    """`steps` has the questions in the order chosen, with the accuracy up to each."""

    steps: pd.DataFrame
    length: int
    rule: Rule


def select(
    spec: Spec,
    answers: pd.DataFrame,
    labels: np.ndarray,
    weights: np.ndarray,
    k: int,
    length: int | None,
    seed: int,
) -> Selection | None:
    """Each fold chooses its questions afresh, so that the choice does not flatter the accuracy."""
    rows = subsample(np.flatnonzero(weights), SHORT_FORM_ROWS, seed)
    answers, labels, weights = answers.iloc[rows], labels[rows], weights[rows]
    variables = [v for v in spec.clustering if answers[v.name].max() > answers[v.name].min()]
    questions = list(dict.fromkeys(variable.question for variable in variables))
    if len(questions) < 2 or len(rows) < 2 * FOLDS:
        return None
    given = answers[[variable.name for variable in variables]].to_numpy()
    coding = fit_coding("balanced", spec, variables, given, weights)
    X, owners = coding.matrix(given), [questions.index(v.question) for v in variables]
    owner = np.repeat(owners, coding.widths)
    columns = [np.flatnonzero(owner == at) for at in range(len(questions))]
    most = min(length, len(questions)) if length else min(MOST_QUESTIONS, len(questions) - 1)

    shuffled = np.random.default_rng([abs(seed), 4]).permutation(len(rows))
    folds = np.empty(len(rows), np.int64)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(rows)) % FOLDS
    hits = np.zeros(most)
    for held in (folds == fold for fold in range(FOLDS)):
        fit = _Discriminant(X[~held], labels[~held], weights[~held], k)
        order = fit.forward(columns, most)
        for step in range(most):
            used = np.concatenate([columns[at] for at in order[: step + 1]])
            hits[step] += weights[held] @ (fit.place(X[held], used) == labels[held])
    accuracy = hits / weights.sum()

    fit = _Discriminant(X, labels, weights, k)
    order = fit.forward(columns, most)
    length = most if length else int(np.argmax(accuracy >= accuracy.max() - NEAR)) + 1
    parts = [part for part, at in zip(coding.parts, owners, strict=True) if at in order[:length]]
    terms = fit.terms(np.flatnonzero(np.isin(owner, order[:length])))
    steps = pd.DataFrame({"question": [questions[at] for at in order], "accuracy": accuracy})
    short = replace(coding, parts=tuple(parts))
    return Selection(steps, length, Rule(short, "linear", terms, tuple(range(k))))


def asking_only(spec: Spec, coding: Coding) -> Spec:
    """`spec` for a wave that was asked only the questions of `coding`."""
    return spec.with_variables(
        [
            v
            if v.name in coding.names
            else replace(v, cluster=False, required=False, outside="missing")
            for v in spec.variables.values()
        ]
    )


class _Discriminant:
    """Fisher's classification functions, for any of the columns, from sums that are made once."""

    def __init__(self, X: np.ndarray, labels: np.ndarray, weights: np.ndarray, k: int) -> None:
        self.X, self.labels, self.weights = np.asfortranarray(X), labels, weights / weights.sum()
        members = (labels == np.arange(k)[:, None]) * self.weights
        self.shares = members.sum(axis=1).clip(1e-300)
        self.means = members @ X / self.shares[:, None]
        self.within = np.asfortranarray((X - self.means[labels]) * np.sqrt(self.weights)[:, None])

    def terms(self, used: np.ndarray) -> np.ndarray:
        """A row for each segment: a coefficient for each column, and a constant."""
        within, means = self.within[:, used], self.means[:, used]
        slopes = np.linalg.solve(within.T @ within + _RIDGE * np.eye(len(used)), means.T).T
        return np.column_stack([slopes, np.log(self.shares) - (slopes * means).sum(axis=1) / 2])

    def place(self, X: np.ndarray, used: np.ndarray) -> np.ndarray:
        terms = self.terms(used)
        return (X[:, used] @ terms[:, :-1].T + terms[:, -1]).argmax(axis=1)

    def forward(self, columns: list[np.ndarray], most: int) -> list[int]:
        """The questions in turn that most raise the share of rows placed rightly."""
        between = self.shares @ (self.means - self.shares @ self.means) ** 2
        total = between + (self.within**2).sum(axis=0)
        telling = [-between[own].sum() / (total[own].sum() or 1) for own in columns]
        left = np.argsort(telling, kind="stable")[: max(_CANDIDATES, most)].tolist()
        order: list[int] = []
        for _ in range(most):
            tried = (np.concatenate([columns[at] for at in [*order, new]]) for new in left)
            hits = [self.weights @ (self.place(self.X, used) == self.labels) for used in tried]
            order.append(left.pop(int(np.argmax(np.round(hits, 12)))))
        return order
