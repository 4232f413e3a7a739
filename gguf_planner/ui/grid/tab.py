"""The Grid tab: a recommendation, every quant against context lengths, and the cell in hand."""

from PySide6.QtCore import QCoreApplication, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gguf_planner.core.message import joined
from gguf_planner.core.right_of_way import RIGHT_OF_WAY
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.plan.case import Case
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.ui import theme
from gguf_planner.ui.context import Context
from gguf_planner.ui.grid import captions
from gguf_planner.ui.grid.banner import Banner, Legend
from gguf_planner.ui.grid.board import Board
from gguf_planner.ui.grid.builder import FULL_DEPTH, Builder
from gguf_planner.ui.grid.sharing import ShareMenu
from gguf_planner.ui.grid.table import GridTable
from gguf_planner.ui.remedies import remedies
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.state import State
from gguf_planner.ui.widgets.basics import STRETCH, Chooser, ElidedLabel, Label, button, column, frame, row
from gguf_planner.ui.widgets.marks import Mark
from gguf_planner.ui.widgets.notice import Notice
from gguf_planner.ui.widgets.vacancy import Vacancy

_REDRAW_MILLISECONDS = 150  # rows may come faster than is worth painting
_CACHE_TYPES = ("f16", "q8_0", "q4_0")
_CACHE_FLAGS = (args.CACHE_TYPE_K, args.CACHE_TYPE_V)


class GridTab(QWidget):
    @staticmethod
    def title() -> str:
        return QCoreApplication.translate("GridTab", "Grid")

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self.builder = context, Builder(context, self)
        self.vacancy, self.banner, self.notice = Vacancy("grid"), Banner(self._use_recommended), Notice(inline=True)
        self.table, self.legend, self.footer = GridTable(), Legend(), Footer(context, self.builder)
        self._said: object = None
        above = column(self.banner, self.notice, margins=(0, 0, theme.PAD, 0))
        page = column(above, (self.table, 1), self.legend, gap=6, margins=(theme.WIDE, 14, theme.GAP, 6))
        self._content = frame("page", column((page, 1), frame("footer", column(self.footer)), gap=0))
        self.setLayout(column(self.vacancy, self._content, gap=0))
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._draw)
        self.builder.changed.connect(self._changed)
        self.table.chosen.connect(self.builder.load)
        self.table.pointed.connect(lambda: self.footer.show_cell(self.table))
        context.watch_visible(self, _watched, self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow(self._context.state)

    def hideEvent(self, event: QHideEvent) -> None:
        self.builder.pause()

    def _follow(self, state: State) -> None:
        self.builder.follow(state)
        self._draw()

    def _changed(self) -> None:
        board = self.builder.board
        if board is None or board.done or self.table.sheet is None:
            self._draw()
        elif not self._redraw.isActive():
            self._redraw.start()

    def _use_recommended(self) -> None:
        if best := self.builder.board and self.builder.board.recommendation:
            self.builder.load(best.cell)

    @RIGHT_OF_WAY.taken()
    def _draw(self) -> None:
        self._redraw.stop()
        state, board = self._context.state, self.builder.board
        self.vacancy.setVisible(board is None)
        self._content.setVisible(board is not None)
        if board is None:
            self.table.show_board(None)
            self._draw_vacancy(state)
            return
        self.banner.show_board(board, *self._status(state, board))
        self._draw_notice(board)
        total = (state.answer.estimate.context if state.answer else None) or 0
        planned = board.spot_of(state.variant, total // (board.case.request.users or 1))
        self.legend.explain(board, planned=planned is not None)
        self.footer.show_board(board)
        self.table.show_board(board, planned)

    def _status(self, state: State, board: Board) -> tuple[str, str]:
        if state.stale:
            return self.tr("Stale: from the last good flags"), "warn"
        if state.step or board.done:
            return state.step and f"{translated(state.step)}…", "accent"
        return self.tr("{done} of {count} exact…").format(done=board.exact_count, count=len(board.quants)), "accent"

    def _draw_notice(self, board: Board) -> None:
        harm = next((row.quality.warning for row in board.ordered_rows[:1] if row.quality), None)
        said = board.problems, board.error, board.done and len(board.quants), harm
        if said == self._said:
            return
        self._said = said
        if board.problems:
            text = board.problems[0]
            if board.error and board.problems[1:]:
                more = self.tr("{count} rows are not exact. {reason}")
                text = more.format(count=len(board.problems), reason=translated(board.error.message))
            actions = remedies(self._context, board.error, self.builder.retry)
            self.notice.say(text, "warn", actions, joined(board.problems[:8], "\n") if board.problems[1:] else "")
        elif harm:
            self.notice.say(harm, "warn")
        elif board.done and len(board.quants) == 1:
            self.notice.say(self.tr("This is the only quant here. Open the model's repository to compare the others."))
        else:
            self.notice.say("")

    def _draw_vacancy(self, state: State) -> None:
        context, say = self._context, self.vacancy.say
        to_plan = [(self.tr("Go to the plan"), context.show_plan)]
        opening = state.subject_error or (None if state.subject else state.listing_error)
        if error := self.builder.error:
            say(error.message, error.next_step, remedies(context, error, self.builder.retry))
        elif state.step or state.planning or (state.planned and "grid" in state.planned.case.runtime.features):
            say(self.tr("Comparing the quants…"), state.step)
        elif opening:
            say(opening.message, opening.next_step, remedies(context, opening, context.source.retry))
        elif state.subject and state.subject.why_no_estimate:
            say(self.tr("This file has no grid"), state.subject.why_no_estimate)
        elif error := state.plan_error or (state.subject and not state.planned and state.machine_error) or None:
            say(error.message, error.next_step, to_plan)
        elif state.planned:
            text = self.tr("This plan is for {runtime}. The Details tab shows how its memory grows.")
            say(self.tr("The grid is for llama.cpp's models"), text.format(runtime=state.runtime.title), to_plan)
        else:
            text = self.tr(
                "Open a repository to see where each of its quants would run, and how fast, before any download."
            )
            say(self.tr("Every quant, at every context length"), text)


class Footer(QWidget):
    """The cell under the pointer or the keyboard, and the grid's controls."""

    def __init__(self, context: Context, builder: Builder) -> None:
        super().__init__()
        self._context, self._builder = context, builder
        self.mark, self.place, self.sentence = Mark(), ElidedLabel(bold=True), ElidedLabel()
        self.speeds, self.flags = ElidedLabel(tone="muted"), ElidedLabel(tone="muted")
        self.flags.setFont(theme.font(0.92, mono=True))
        self.depths = Chooser(self.tr("How much of the context is in use, for the speeds"), builder.set_depth)
        self.cache = Chooser(self.tr("Cache type"), self._choose_cache)
        self.menu = ShareMenu(context, lambda: builder.board, self)
        self.share = button(self.tr("Save"), role="menu", glyph="download", name=self.tr("Save or copy the grid"))
        self.share.setMenu(self.menu)
        cell = column(
            row(self.mark, self.place, (self.sentence, 1)), row(22, self.speeds, (self.flags, 1), gap=theme.PAD), gap=2
        )
        speed = row(Label(self.tr("Tokens/s"), tone="muted"), self.depths, gap=6)
        cache = row(Label(self.tr("Cache"), tone="muted"), self.cache, gap=6)
        controls = row(speed, cache, STRETCH, self.share, gap=theme.PAD)
        self.setLayout(column(cell, controls, gap=10, margins=(theme.WIDE, 10, theme.WIDE, theme.PAD)))

    def _choose_cache(self, kind: str | None) -> None:
        if kind:
            self._context.flags.set(dict.fromkeys(_CACHE_FLAGS, None if kind == "f16" else kind))

    def show_board(self, board: Board) -> None:
        depths = dict.fromkeys((None, 0, *board.contexts[:-1], FULL_DEPTH, self._builder.depth))
        self.depths.offer(((captions.depth(each), each) for each in depths), self._builder.depth)
        typed = " / ".join(dict.fromkeys(self._context.state.parsed.flags[flag] or "f16" for flag in _CACHE_FLAGS))
        kinds = [kind for kind in _CACHE_TYPES if kind == typed or not _harms(kind, board.case)]
        other = [] if typed in kinds else [(typed, None)]
        self.cache.offer([*((kind, kind) for kind in kinds), *other], None if other else typed)
        self.share.setEnabled(board.filled and not board.outdated)

    def show_cell(self, grid: GridTable) -> None:
        cell, board = grid.cell, self._builder.board
        self.mark.setVisible(cell is not None)
        self.mark.show_mark(cell.placement if cell else "")
        self.place.setText(captions.place(cell) if cell else "")
        self.sentence.setText(translated(cell.sentence) if cell else "")
        self.speeds.setText(captions.speeds(cell) if cell else "")
        if cell and board:
            chosen = cell.flags.without(*(entry.flag for entry in board.case.flags.entries))
            self.flags.setText(board.case.runtime.flags_text(chosen, board.case.build))
        else:
            self.flags.setText("")


def _harms(cache_type: str, case: Case) -> bool:
    flags = Flags().set(args.CACHE_TYPE_K, cache_type).set(args.CACHE_TYPE_V, cache_type)
    quality = case.runtime.quality(case.problem, flags)
    return bool(quality and quality.warning)


def _watched(state: State) -> object:
    errors = state.subject_error, state.listing_error, state.plan_error, state.machine_error
    return state.planned, state.mode, state.subject, state.step, state.busy, state.stale, state.placed, errors
