"""Linear algebra that keeps the names of rows and columns, and takes vectors as R does."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from pykit.base.values import flat, float_matrix, like, matrix_of, sides_of, vector_of

_EPSILON = np.finfo(float).eps
_SYMMETRY = 100 * _EPSILON


def _named(found: np.ndarray, rows: Any, columns: Any) -> Any:
    return matrix_of(flat(found), found.shape, rows, columns)


def matmul(*factors: Any) -> Any:
    """R's ``%*%``, from the left: by position, with a vector as the row or the column that fits."""
    return functools.reduce(_product, factors)


def _product(x: Any, y: Any) -> Any:
    a, b = float_matrix(x), float_matrix(y)
    if getattr(x, "ndim", 0) < 2 and len(a) == len(b):
        a = a.T
    if getattr(y, "ndim", 0) < 2 and a.shape[1] != len(b):
        b = b.T
    # By columns and from two arrays, BLAS rounds as it does for R.
    product = (np.array(b, order="F").T @ np.asfortranarray(a).T).T
    return _named(product, sides_of(x)[0], sides_of(y)[1])


def crossprod(x: Any, y: Any = None) -> Any:
    """``t(x) %*% y``, with `x` for `y` by default."""
    if y is None and np.size(x):
        from scipy.linalg import blas

        # R's routine for a square, whose rounding can decide the sign of an eigenvector.
        upper = blas.dsyrk(1.0, float_matrix(x), trans=1)
        return _named(upper + np.triu(upper, 1).T, sides_of(x)[1], sides_of(x)[1])
    y = x if y is None else y
    return _named(float_matrix(x).T @ float_matrix(y), sides_of(x)[1], sides_of(y)[1])


def tcrossprod(x: Any, y: Any = None) -> Any:
    """``x %*% t(y)``, with `x` for `y` by default."""
    y = x if y is None else y
    a, b = float_matrix(x), float_matrix(y)
    a = a.T if getattr(x, "ndim", 0) < 2 and a.shape[1] != b.shape[1] else a
    b = b.T if getattr(y, "ndim", 0) < 2 and a.shape[1] != b.shape[1] else b
    return _named(a @ b.T, sides_of(x)[0], sides_of(y)[0])


def solve(a: Any, b: Any = None) -> Any:
    """The inverse of `a`, or the `x` for which ``a %*% x`` is `b`."""
    (rows, columns), square = sides_of(a), float_matrix(a)
    inverse = np.linalg.inv(square)
    if len(square) and np.linalg.norm(square, 1) * np.linalg.norm(inverse, 1) * _EPSILON > 1:
        raise np.linalg.LinAlgError("the system is computationally singular")
    if b is None:
        return _named(inverse, columns, rows)
    found = np.linalg.solve(square, float_matrix(b))
    return (
        _named(found, columns, sides_of(b)[1])
        if getattr(b, "ndim", 0) == 2
        else vector_of(flat(found), columns)
    )


def chol(x: Any) -> Any:
    """The upper triangular Cholesky factor."""
    return like(flat(np.linalg.cholesky(float_matrix(x).T).T), x)


def is_symmetric(x: Any) -> bool:
    """Whether a matrix is its own transpose, but for rounding."""
    a = float_matrix(x)
    return a.shape[0] == a.shape[1] and bool(np.abs(a - a.T).sum() <= _SYMMETRY * np.abs(a).sum())


def eigen(x: Any, symmetric: bool | None = None, only_values: bool = False) -> dict[str, Any]:
    """The eigenvalues from the greatest down, and their vectors as columns."""
    if is_symmetric(x) if symmetric is None else symmetric:
        values, vectors = symmetric_eigen(float_matrix(x))
    else:
        values, vectors = np.linalg.eig(float_matrix(x))
        order = np.argsort(-np.abs(values), kind="stable")
        values, vectors = values[order], vectors[:, order]
    return {"values": values, "vectors": None if only_values else vectors}


def symmetric_eigen(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the greatest value down, by R's routine, which decides each vector's sign."""
    from scipy import linalg

    values, vectors = linalg.eigh(x, driver="evr")
    return values[::-1].copy(), vectors[:, ::-1].copy(order="F")


def svd(x: Any) -> dict[str, np.ndarray]:
    """The singular values `d`, and the left and right vectors `u` and `v` as columns."""
    u, d, vt = np.linalg.svd(float_matrix(x), full_matrices=False)
    return {"d": d, "u": u, "v": vt.T}


def qr_rank(x: Any, tolerance: float = 1e-7) -> int:
    """The number of columns that are not, within `tolerance`, combinations of earlier ones."""
    values = np.asarray(x, float).reshape(len(x), -1)
    return len(independent_columns(values, tolerance * np.linalg.norm(values, axis=0)))


def independent_columns(columns: np.ndarray, least: np.ndarray) -> list[int]:
    """The places of those that lie farther than their `least` from the span of earlier ones."""
    basis = np.empty((len(columns), 0))
    found: list[int] = []
    for at, rest in enumerate(columns.T):
        for _ in range(2):  # once more for what rounding left
            rest = rest - basis @ (basis.T @ rest)
        if (length := np.linalg.norm(rest)) > least[at] and len(found) < len(columns):
            basis = np.column_stack([basis, rest / length])
            found.append(at)
    return found
