"""The boosting LP, equation (7) of Pan et al. (2015), in one GLOP model that is re-solved warm.

    minimise γ  subject to  Σᵢ yᵢ μᵢ h(Gᵢ) ≤ γ for each stump h,  0 ≤ μᵢ ≤ boundᵢ,  Σᵢ μᵢ = 1

A stump is h = π(2x − 1), where x says whether the graph holds its pattern. With T = Σ yᵢ μᵢ as a
variable of its own, a stump's row touches only the graphs that hold the pattern, or only those
that lack it if they are fewer.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from ortools.linear_solver import _pywraplp, linear_solver_pb2, pywraplp

from skewlearn.arrays import Array, Bools, Floats

# Presolve would discard the last basis, and a new row leaves that basis dual feasible.
WARM_START = "use_preprocessing:false use_dual_simplex:true use_scaling:false"
COLD_START = "use_preprocessing:true"  # for the rare warm solve that rounding errors spoil
# Until there are enough stumps, countless μ reach γ = 0 and the simplex method stalls among them.
# Distinct costs on μ cut its iterations to a third, and move γ by less than this.
TIE_BREAK = 1e-5


class Solution(NamedTuple):
    edge: float  # γ
    graph_weights: Floats  # μ
    stump_weights: Floats  # w, the Lagrange multipliers


class MarginLP:
    def __init__(self, y: Floats) -> None:
        """`y` is +1 or −1 for each graph."""
        self._y, self._bounds = y, np.zeros(len(y))
        self._solver = solver = pywraplp.Solver.CreateSolver("GLOP")
        # The variables are nμ, nT and nγ, so that bounds are near 1 and far from GLOP's tolerances.
        self._weights = np.array([solver.NumVar(0, 0, "") for _ in y])
        self._total, self._edge = (solver.NumVar(-len(y), len(y), "") for _ in range(2))
        objective = solver.Objective()
        objective.SetCoefficient(self._edge, 1)
        ties = TIE_BREAK * np.random.default_rng(0).random(len(y))
        _call_each(
            _pywraplp.Objective_SetCoefficient, repeat(objective), self._weights, ties.tolist()
        )
        self._add_row(len(y), len(y), self._weights, np.ones(len(y)))
        self._add_row(0, 0, self._weights, y).SetCoefficient(self._total, -1)

    def add_stump(self, holds: Bools, sign: float) -> None:
        if 2 * np.count_nonzero(holds) > len(holds):
            holds, sign = ~holds, -sign
        row = self._add_row(-np.inf, 0, self._weights[holds], 2 * sign * self._y[holds])
        row.SetCoefficient(self._total, -sign)
        row.SetCoefficient(self._edge, -1)

    def solve(self, bounds: Floats) -> Solution:
        count, changed = len(bounds), bounds != self._bounds
        scaled = (count * bounds[changed]).tolist()
        _call_each(_pywraplp.Variable_SetUb, self._weights[changed], scaled)
        self._bounds = bounds
        for parameters in (WARM_START, COLD_START):
            self._solver.SetSolverSpecificParametersAsString(parameters)
            if (status := self._solver.Solve()) == pywraplp.Solver.OPTIMAL:
                break
        else:
            raise ArithmeticError(f"GLOP could not solve the boosting LP (status {status})")
        response = linear_solver_pb2.MPSolutionResponse()
        self._solver.FillSolutionResponseProto(response)
        values = np.array(response.variable_value) / count
        return Solution(values[-1], values[:count], np.abs(response.dual_value[2:]))

    def _add_row(
        self, low: float, high: float, variables: Array, coefficients: Floats
    ) -> pywraplp.Constraint:
        row = self._solver.RowConstraint(float(low), float(high), "")
        _call_each(
            _pywraplp.Constraint_SetCoefficient, repeat(row), variables, coefficients.tolist()
        )
        return row


def _call_each(setter: Callable[..., None], *arguments: Iterable[Any]) -> None:
    """pywraplp sets one number per call, 100,000 times a chunk, so skip its Python wrappers."""
    deque(map(setter, *arguments), maxlen=0)
