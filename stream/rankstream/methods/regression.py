"""Logistic regression on a sparse design, with a normal prior on each coefficient."""

from typing import Any

import numpy as np

from rankstream.compiled import Array, Floats, Ints, kernel
from rankstream.methods.odds import logistic

MOST_EXACT = 2000  # coefficients; their dense inverse takes 32 MB and a fifth of a second

_ROUNDS = 100
_SETTLED = 1e-4  # in logits. The step that is this small is still taken, and leaves a hundredth of it
_DESCENT_STEPS = 2000

_Rows = tuple[Array, Array, Floats]  # where each row starts, and the column and the value of each cell


def maximise(
    design: Any, offset: Floats, weight: Floats, won: Floats, prior: float, group: Ints
) -> tuple[Floats, Floats]:
    """The x that maximises Σ won·log p + (weight - won)·log(1 - p) - prior·|x|²/2, where p = σ(design·x + offset).

    Also each row's curvature there, weight·p·(1 - p). Newton's method, with a step halved while it overshoots.
    The first coefficients have a `group`. No row depends on a group's mean, so the prior puts it at 0.
    """
    rows, x, curvature = _rows(design), np.zeros(design.shape[1]), np.empty(len(weight))

    def slopes(x: Floats) -> tuple[Floats, Floats]:
        gradient, diagonal = -prior * x, np.full(len(x), float(prior))
        _add_slopes(*rows, offset, weight, won, x, gradient, diagonal, curvature)
        return gradient, diagonal

    gradient, diagonal = slopes(x)
    for _ in range(_ROUNDS):
        step = _newton_step(rows, curvature, prior, diagonal, gradient)
        # A mean that strayed would take a round of its own to come back, as only the prior pulls on it.
        step[: len(group)] -= (np.bincount(group, step[: len(group)]) / np.bincount(group))[group]
        # The diagonal makes the test the same whatever the scale of a feature.
        if max(np.abs(step).max(), np.abs(step * np.sqrt(diagonal / weight.sum())).max()) < _SETTLED:
            return x + step, curvature
        ascent = _dot(gradient, step)
        for _ in range(_ROUNDS):
            gradient, diagonal = slopes(x + step)
            if _dot(gradient, step) >= -ascent / 2:
                break
            step, ascent = step / 2, ascent / 2
        x += step
    return x, curvature


def variances(design: Any, curvature: Floats, prior: float, group: Ints) -> Floats:
    """The diagonal of the inverse Hessian. The first coefficients have a `group`, and are taken from its mean."""
    if design.shape[1] > MOST_EXACT:
        return _local_variances(design, curvature, prior)
    from scipy import linalg

    hessian, players, size = np.zeros((design.shape[1],) * 2), len(group), np.bincount(group)[group]
    _add_hessian(*_rows(design), curvature, hessian)
    diagonal = hessian.diagonal() + prior
    # Only the prior holds a group's mean. Stiffening that direction, and then taking it out, keeps the digits.
    stiffness = np.bincount(group, diagonal[:players])[group] / size**2
    block = hessian[:players, :players]
    np.add(block, stiffness, out=block, where=group[:, None] == group)
    hessian[np.diag_indices_from(hessian)] += prior + 1e-12 * diagonal
    factor = linalg.cholesky(hessian.T, lower=True, overwrite_a=True, check_finite=False)
    inverse, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    variance = np.einsum("ij,ij->j", inverse, inverse)
    variance[:players] -= 1 / (size * (prior + stiffness * size))
    return np.maximum(variance, 0)


def _local_variances(design: Any, curvature: Floats, prior: float) -> Floats:
    """From what is left of each precision once its neighbours may move, each held by its own rows."""
    weighted = design.T.tocsr()
    weighted.data *= curvature[weighted.indices]
    hessian = weighted @ design
    own = hessian.diagonal()
    hessian.data **= 2
    return 1 / np.maximum(own + prior - hessian @ (1 / (own + prior)) + own**2 / (own + prior), prior)


def _rows(design: Any) -> _Rows:
    # Unsigned, so that kernels need not check for negative indices.
    return design.indptr.astype(np.uint32), design.indices.astype(np.uint32), design.data


def _dot(one: Floats, other: Floats) -> float:
    """Not by BLAS, whose sum depends on its number of threads."""
    return float((one * other).sum())


def _newton_step(rows: _Rows, curvature: Floats, prior: float, diagonal: Floats, gradient: Floats) -> Floats:
    """To two digits, by conjugate gradients with a diagonal preconditioner."""
    step, residual, direction = np.zeros(len(gradient)), gradient, gradient / diagonal
    first = error = _dot(residual, direction)
    for _ in range(_DESCENT_STEPS):
        if error <= 1e-4 * first:
            break
        image = prior * direction
        _add_image(*rows, curvature, direction, image)
        length = error / _dot(direction, image)
        step, residual = step + length * direction, residual - length * image
        previous, error = error, _dot(residual, residual / diagonal)
        direction = residual / diagonal + error / previous * direction
    return step


@kernel
def _add_slopes(
    starts: Array,
    column: Array,
    value: Floats,
    offset: Floats,
    weight: Floats,
    won: Floats,
    x: Floats,
    gradient: Floats,
    diagonal: Floats,
    curvature: Floats,
) -> None:
    for row in range(len(weight)):
        lead = offset[row]
        for cell in range(starts[row], starts[row + 1]):
            lead += value[cell] * x[column[cell]]
        chance = logistic(lead)
        surprise, curvature[row] = won[row] - weight[row] * chance, weight[row] * chance * (1 - chance)
        for cell in range(starts[row], starts[row + 1]):
            gradient[column[cell]] += value[cell] * surprise
            diagonal[column[cell]] += value[cell] ** 2 * curvature[row]


@kernel
def _add_image(starts: Array, column: Array, value: Floats, curvature: Floats, x: Floats, image: Floats) -> None:
    """The Hessian times x."""
    for row in range(len(curvature)):
        lead = 0.0
        for cell in range(starts[row], starts[row + 1]):
            lead += value[cell] * x[column[cell]]
        for cell in range(starts[row], starts[row + 1]):
            image[column[cell]] += value[cell] * curvature[row] * lead


@kernel
def _add_hessian(starts: Array, column: Array, value: Floats, curvature: Floats, hessian: Floats) -> None:
    for row in range(len(curvature)):
        for one in range(starts[row], starts[row + 1]):
            for other in range(starts[row], starts[row + 1]):
                hessian[column[one], column[other]] += value[one] * value[other] * curvature[row]
