"""Every quant of a repository against context lengths."""

from collections.abc import Sequence
from functools import cache
from weakref import WeakKeyDictionary

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.frozen import replace
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Cell, Quant, Row, contexts
from gguf_planner.runtimes.llama_cpp.advice.outcome import outcome_of
from gguf_planner.runtimes.llama_cpp.advice.quants import with_quant
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import Solver
from gguf_planner.runtimes.llama_cpp.fit.tuning.sketch import sketch_of
from gguf_planner.runtimes.llama_cpp.fit.wishes import wished, with_context
from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality
from gguf_planner.runtimes.plan import Plan

_KEPT_CELLS = 32
_cells: WeakKeyDictionary[Model, dict[tuple[object, ...], Cell]] = WeakKeyDictionary()
"""The quant list, the star and the grid ask for the same cells."""


class Grid:
    """Makes rows one at a time, as headers arrive. `problem` holds any one quant, which stands in for unread ones."""

    def __init__(self, problem: Problem, columns: Sequence[int] | None = None) -> None:
        self.problem = wished(problem)
        self.contexts = tuple(columns or contexts(problem.model_set.model))

    def row(self, quant: Quant, cancel: Cancel = NEVER) -> Row:
        problem = with_quant(self.problem, quant)
        problem = problem if quant.model else sketch_of(problem)
        model, lengths = problem.model_set.model, [with_context(problem, context) for context in self.contexts]
        solver, quality = cache(lambda: Solver(lengths[0])), planned_quality(self.problem, problem.flags, quant)
        known, cells = _cells.setdefault(quant.model, {}) if quant.model else {}, []
        if len(known) > _KEPT_CELLS:
            known.clear()
        for each, context in zip(lengths, self.contexts, strict=True):
            if (cell := known.get(question := (quant.name, context, *_all_but_the_model(each)))) is None:
                plan = solver().quickest(each, cancel)
                cell = known[question] = cell_of(each, plan, quant, context, quality)
            cells.append(cell)
        return Row(
            quant=quant.name,
            bytes=quant.bytes,
            bits_per_weight=8 * model.weight_bytes / max(1, model.parameters),
            approximate=quant.model is None,
            cells=tuple(cells),
        )

    def rows(self, quants: Sequence[Quant], cancel: Cancel = NEVER) -> tuple[Row, ...]:
        return tuple(self.row(quant, cancel) for quant in quants)


def _all_but_the_model(problem: Problem) -> tuple[object, ...]:
    models = problem.model_set
    others = (value for value in vars(problem).values() if value is not models)
    return type(problem.build), *others, models.projector, models.draft, models.adapters, models.control_vectors


def cell_of(problem: Problem, plan: Plan, quant: Quant, context: int, quality: Quality | None) -> Cell:
    if problem.depth and problem.depth > context:
        problem = replace(problem, depth=context)
    verdict, outcome = plan.verdict, outcome_of(problem, plan, quality)
    return Cell(
        quant=quant.name,
        context=context,
        placement=verdict.placement,
        flags=plan.flags,
        generate=outcome.speed.generate if outcome.speed else None,
        prompt=outcome.speed.prompt if outcome.speed else None,
        shortfall=verdict.shortfall,
        sentence=verdict.sentence,
        approximate=quant.model is None,
        speed=outcome.speed,
        quality=quality,
        pace=outcome.pace,
        turn=outcome.turn,
    )
