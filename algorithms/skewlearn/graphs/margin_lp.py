"""The boosting LP, equation (7) of Pan et al. (2015), in one GLOP model that is re-solved warm.

    minimise γ  subject to  Σᵢ yᵢ μᵢ h(Gᵢ) ≤ γ for each stump h,  0 ≤ μᵢ ≤ boundᵢ,  Σᵢ μᵢ = 1

A stump is h = π(2x − 1), where x says whether the graph holds its pattern. Patterns in one chunk
are much alike, so each stump's row gives its score as that of the most similar earlier stump, plus
the few graphs on which they differ. That leaves a quarter of the coefficients.
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from ortools.linear_solver import _pywraplp, linear_solver_pb2, pywraplp

from skewlearn.arrays import Array, Bools, Floats

# Presolve would discard the last basis, and a new row leaves that basis dual feasible.
WARM_START = (
    "use_preprocessing:false use_dual_simplex:true use_scaling:false "
    "solution_feasibility_tolerance:1e-4"
)
# For the rare warm solve that rounding spoils or sends round in circles. Multipliers that are a
# little off still classify.
COLD_START = "use_preprocessing:true change_status_to_imprecise:false"
ITERATIONS_PER_VARIABLE = 10  # several times what the hardest sound solves take
# Until there are enough stumps, countless μ reach γ = 0 and the simplex method stalls among them.
# Distinct costs on μ cut its iterations to a third, and move γ by less than this.
TIE_BREAK = 1e-5

Terms = list[tuple[Any, float]]  # variables and their factors


class Solution(NamedTuple):
    edge: float  # γ
    graph_weights: Floats  # μ
    stump_weights: Floats  # w, the Lagrange multipliers


class MarginLP:
    """The variables are n times the paper's, to keep bounds far above GLOP's tolerances."""

    def __init__(self, y: Floats) -> None:
        """`y` is +1 or −1 for each graph."""
        self._y, self._bounds = y, np.zeros(len(y))
        self._solver = solver = pywraplp.Solver.CreateSolver("GLOP")
        self._weights = np.fromiter((solver.NumVar(0, 0, "") for _ in y), object)
        self._edge, total = (solver.NumVar(-len(y), len(y), "") for _ in range(2))
        self._slacks: list[pywraplp.Variable] = []
        objective, ties = solver.Objective(), TIE_BREAK * np.random.default_rng(0).random(len(y))
        objective.SetCoefficient(self._edge, 1)
        _call_each(
            _pywraplp.Objective_SetCoefficient, repeat(objective), self._weights, ties.tolist()
        )
        self._add_row(len(y), self._weights, np.ones(len(y)), [])
        self._add_row(0, self._weights, y, [(total, -1)])
        # Sets of graphs whose Σ yμ(2x − 1) is known in other variables: at first none, and all.
        self._known_sets = np.packbits([np.zeros(len(y), bool), np.ones(len(y), bool)], axis=1)
        self._known_scores: list[Terms] = [[(total, -1)], [(total, 1)]]

    def add_stump(self, holds: Bools, sign: float) -> None:
        """Add the row π(slack + γ) = nearest score + 2 Σ ±yμ, with slack ≤ 0."""
        packed = np.packbits(holds)
        differences = self._known_sets ^ packed
        nearest = np.bitwise_count(differences).sum(axis=1).argmin()
        differ = np.flatnonzero(np.unpackbits(differences[nearest]))
        slack = self._solver.NumVar(-np.inf, 0, "")
        score = [(slack, sign), (self._edge, sign)]
        terms = self._known_scores[nearest] + [(variable, -factor) for variable, factor in score]
        self._add_row(
            0, self._weights[differ], np.where(holds[differ], 2, -2) * self._y[differ], terms
        )
        self._known_sets = np.vstack([self._known_sets, packed])
        self._known_scores.append(score)
        self._slacks.append(slack)

    def solve(self, bounds: Floats) -> Solution:
        count, changed = len(bounds), bounds != self._bounds
        scaled = (count * bounds[changed]).tolist()
        _call_each(_pywraplp.Variable_SetUb, self._weights[changed], scaled)
        self._bounds = bounds
        limit = 1000 + ITERATIONS_PER_VARIABLE * self._solver.NumVariables()
        for method, iterations in ((WARM_START, limit), (COLD_START, 100 * limit)):
            self._solver.SetSolverSpecificParametersAsString(
                f"{method} max_number_of_iterations:{iterations}"
            )
            if (status := self._solver.Solve()) == pywraplp.Solver.OPTIMAL:
                break
        else:
            raise ArithmeticError(f"GLOP could not solve the boosting LP (status {status})")
        response = linear_solver_pb2.MPSolutionResponse()
        self._solver.FillSolutionResponseProto(response)
        values = np.array(response.variable_value[: count + 1]) / count
        multipliers = np.abs([slack.ReducedCost() for slack in self._slacks])
        return Solution(values[count], values[:count], multipliers)

    def _add_row(self, value: float, weights: Array, factors: Floats, terms: Terms) -> None:
        row = self._solver.RowConstraint(value, value, "")
        _call_each(_pywraplp.Constraint_SetCoefficient, repeat(row), weights, factors.tolist())
        for variable, factor in terms:
            row.SetCoefficient(variable, row.GetCoefficient(variable) + factor)


def _call_each(setter: Callable[..., None], *arguments: Iterable[Any]) -> None:
    """pywraplp sets one number per call, 40,000 times a chunk, so skip its Python wrappers."""
    deque(map(setter, *arguments), maxlen=0)
