"""Times solvers on a problem, and measures their errors."""

import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import pavane

from problems import Problem
from references import Reference, remembered
from solvers import Solver, gauss

#: The seconds after which a solver takes no more turns: one in the table, and one that is only plotted.
TABLE_BUDGET, PLOT_BUDGET = 13.0, 1.5


@dataclass(frozen=True)
class Race:
    title: str
    problem: Callable[[], Problem]
    reference: Reference
    #: Each has a line in the table.
    peers: Sequence[Solver]
    #: Each peer meets the first of these that is as accurate as it is.
    ours: Sequence[Solver] = (gauss(), gauss(tolerance=1e-18), gauss(tolerance=1e-20))
    #: More points for a panel of the picture, which it has only if there are some.
    sweep: Sequence[Solver] = ()
    #: What the problem's `error` is, for the panel's axis.
    measure: str = "position error"


@dataclass
class Score:
    solver: Solver
    times: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return min(self.times)

    @property
    def error(self) -> float:
        return median(self.errors)


Scores = dict[Solver, Score]


def run(race: Race, cache: Path) -> Scores:
    """The solvers take turns, so that a busy spell slows them all. Each round is on a new copy of the problem."""
    problem = race.problem()
    exact = remembered(race.reference, problem, cache)
    budgets = dict.fromkeys(race.sweep, PLOT_BUDGET) | dict.fromkeys([*race.ours, *race.peers], TABLE_BUDGET)
    entrants = [(Score(solver), solver.prepare(problem)) for solver in budgets]
    # A sweep is inaccurate on purpose.
    warnings.simplefilter("ignore", pavane.PavaneWarning)
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="rebound")
    for start, end in problem.copies(exact):
        for score, solve in entrants:
            if sum(score.times) < budgets[score.solver]:
                before = time.process_time()
                found = solve(start)
                score.times.append(time.process_time() - before)
                score.errors.append(problem.error(found, end))
    return {score.solver: score for score, _ in entrants}


def match(race: Race, scores: Scores, peer: Score) -> Score:
    """The first of our settings that is as accurate as the peer; or if none is, the nearest."""
    ours = [scores[solver] for solver in race.ours]
    return next((score for score in ours if score.error <= peer.error), min(ours, key=lambda score: score.error))
