"""Keeps the board in step with the repository, the flags and the machine, off the Qt thread."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.planner.advice.grid import RepositoryGrid
from gguf_planner.planner.plan.case import Case
from gguf_planner.runtimes.grid import Cell, Row
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.sources.names import family_words
from gguf_planner.ui.context import Context
from gguf_planner.ui.grid.board import Board
from gguf_planner.ui.state import State

SLOT = "grid"
FULL_DEPTH = 1 << 40
"""Each cell takes no more than its own context."""


class Builder(QObject):
    changed = Signal()

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self.board: Board | None = None
        self.error: PlannerError | None = None
        self.depth: int | None = None
        """None is the purpose's."""
        self._question: object = None
        self._grid: RepositoryGrid | None = None
        self._asked_context: int | None = None
        self._loaded_context: int | None = None
        self._typed_context: int | None = None

    def follow(self, state: State) -> None:
        """While the flags are wrong or a model is opening, the last board stays."""
        planned = state.planned
        if planned is None or "grid" not in planned.case.runtime.features:
            self._context.tasks.cancel(SLOT)
            self._question = self._grid = self.error = None
            self._show(None)
        elif not (state.busy or state.parsed.errors) and planned.case.subject is state.subject:
            self._note_context((state.own_flags[args.CONTEXT] or 0) // (planned.case.request.users or 1) or None)
            flags = (planned.case.flags if state.stale else state.own_flags).without(args.CONTEXT).without_role("model")
            case = replace(planned.case, flags=flags, depth=self.depth)
            if _question(case) != self._question:
                self._build(case)

    def set_depth(self, depth: int | None) -> None:
        self.depth = depth
        self.follow(self._context.state)

    def retry(self) -> None:
        self._question = None
        self.follow(self._context.state)

    def pause(self) -> None:
        """Stop fetching headers for a grid that nobody sees. `follow` takes it up again."""
        if self._context.tasks.running(SLOT):
            self._context.tasks.cancel(SLOT)
            self._question = None

    def load(self, cell: Cell) -> None:
        context, board = self._context, self.board
        if board is None or cell.quant in board.outdated or context.state.stale or context.state.step:
            return
        self._loaded_context = cell.context
        context.source.choose(board.variants[cell.quant], lambda: context.flags.apply(cell.flags))
        context.show_plan()

    def _note_context(self, typed: int | None) -> None:
        """A length that came from a cell is no wish of the user's, so the recommendation stays where it was."""
        before, self._typed_context = self._typed_context, typed
        if typed != before and (typed is None or typed != self._loaded_context):
            self._asked_context, self._loaded_context = typed, None
            if self.board and self.board.asked_context != typed:
                self._show(replace(self.board, asked_context=typed))

    def _build(self, case: Case) -> None:
        context, old = self._context, self.board
        is_same_model = old is not None and _model(old.case) == _model(case)
        earlier = self._grid if is_same_model else None
        self._question, self.error = _question(case), None
        if old and is_same_model:
            self._show(replace(old, outdated=frozenset(old.rows), done=False))
        else:
            self._show(None)

        def work(cancel: Cancel) -> tuple[Row, ...]:
            grid = RepositoryGrid(case, context.planner.sources, earlier)
            context.tasks.reporter(cancel, partial(self._begin, case))(grid)
            return grid.rows(context.tasks.reporter(cancel, self._add), cancel, sketching=True)

        context.tasks.start(SLOT, work, self._finish, self._fail)

    def _begin(self, case: Case, grid: RepositoryGrid) -> None:
        self._grid = grid
        kept = self.board.rows if self.board and self.board.contexts == grid.contexts else {}
        self._show(
            Board(
                case=case,
                contexts=grid.contexts,
                variants=grid.variants,
                rows=kept,
                outdated=frozenset(kept),
                asked_context=self._asked_context,
            )
        )

    def _add(self, row: Row) -> None:
        if board := self.board:
            self._show(replace(board, rows={**board.rows, row.quant: row}, outdated=board.outdated - {row.quant}))

    def _finish(self, rows: tuple[Row, ...]) -> None:
        if self.board and (grid := self._grid):
            self._show(
                replace(
                    self.board,
                    variants={row.quant: grid.variants[row.quant] for row in rows},
                    rows={row.quant: row for row in rows},
                    outdated=frozenset(),
                    done=True,
                    problems=tuple(grid.problems),
                    error=next(iter(grid.errors), None),
                )
            )
            self._context.advice.sharpen()

    def _fail(self, error: PlannerError) -> None:
        self.error = error
        self._show(None)

    def _show(self, board: Board | None) -> None:
        self.board = board
        self.changed.emit()


def _model(case: Case) -> object:
    """Equal for all the quants of one model."""
    subject = case.subject
    variant = subject.variant
    return subject.listing.place, variant and (family_words(variant.name) if variant.quant else variant.files)


def _question(case: Case) -> object:
    projector = case.problem.model_set.projector
    return (
        _model(case),
        case.flags,
        case.machine,
        case.build,
        case.margin,
        case.depth,
        case.request.purpose,
        case.request.users,
        projector and projector.file_bytes,
    )
