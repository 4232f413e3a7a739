"""What follows a plan: trades, each quant's fit mark and the star. And Home's picks."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from gguf_planner.core.cancel import Cancel
from gguf_planner.planner.advice.advice import Advice, advice_for, marks_for
from gguf_planner.planner.plan.case import Answer
from gguf_planner.planner.plan.request import Request
from gguf_planner.runtimes.grid import Cell
from gguf_planner.runtimes.plan import Trade
from gguf_planner.sources.listing import Listing
from gguf_planner.sources.selection import select
from gguf_planner.ui.intents.editing import Editing
from gguf_planner.ui.intents.intent import Intents, Services
from gguf_planner.ui.intents.opening import Opening
from gguf_planner.ui.state import State

if TYPE_CHECKING:
    from gguf_planner.planner.advice.star import Star

_AFTER_PAINTING = 0.05  # seconds; the catalogue loads the engine, which would hold up the first sight of the panes


class Advising(Intents):
    def __init__(self, services: Services, source: Opening, flags: Editing) -> None:
        super().__init__(services)
        self._source, self._flags = source, flags
        self.store.watch(self, lambda state: (state.planned, state.listing and state.listing.place), self._advise)
        self.store.watch(self, lambda s: (s.wish, s.options), lambda state: self.update(suggestions=None))
        self.store.watch(
            self,
            lambda s: _is_welcome(s) and (s.steady, s.settings.margin, s.settings.hubs, s.wish, s.options),
            self._suggest,
        )
        self.store.watch(self, lambda state: state.step, lambda state: self.leave_home())
        self.window.plan_wanted.connect(self.leave_home)
        self.window.cancelling.connect(self.leave_home)

    def go_home(self) -> None:
        self.window.plan_wanted.emit()
        self.update(at_home=self.state.planned is not None)

    def leave_home(self) -> None:
        if self.state.at_home:
            self.update(at_home=False)

    def apply(self, trade: Trade) -> None:
        planned = self.state.advice.answer
        if trade.command:
            QGuiApplication.clipboard().setText(trade.command)
            self.announce(self.tr("The command is copied. Run it in Terminal."))
        elif planned is None or trade.quant is None:
            self._flags.apply(trade.flags)
        else:
            self._source.choose(
                select(planned.case.subject.listing, trade.quant), lambda: self._flags.apply(trade.flags)
            )

    def sharpen(self) -> None:
        """For when more of the repository's headers have been read."""
        if self.state.advising or self.tasks.running("marks") or any(c.approximate for c in self.state.marks.values()):
            self._advise(self.state)

    def _advise(self, state: State) -> None:
        planned, old = state.planned, state.advice.answer
        self.tasks.cancel("advice", "marks")
        if planned is None:
            self.update(advice=Advice(), advising=False, marks={}, star=None)
            return
        is_same = old is not None and _question(old) == _question(planned)
        self.update(advice=state.advice if is_same else Advice(), advising=True)
        listing, sources = planned.case.subject.listing, self.planner.sources

        def mark(cancel: Cancel) -> "tuple[dict[str, Cell], Star | None]":
            from gguf_planner.planner.advice.star import star_with

            marks = marks_for(planned, cancel, state.own_flags, sources)
            return marks, star_with(planned.case, state.own_flags, sources, cancel) if len(marks) > 1 else None

        def advised(advice: Advice) -> None:
            self.update(advice=advice, advising=False)
            self.tasks.start("marks", mark, lambda found: self._mark(listing, *found))

        self.tasks.start(
            "advice",
            lambda cancel: advice_for(planned, state.own_flags, planner=self.planner, sources=sources, cancel=cancel),
            advised,
            lambda error: advised(Advice()),
        )

    def _suggest(self, state: State) -> None:
        machine, settings, (purpose, users) = state.steady, state.settings, state.wish

        def work(cancel: Cancel) -> object:
            from gguf_planner.planner.advice.star import star_at_hand
            from gguf_planner.planner.models.picks import picks

            if machine is None:
                return None

            def known_star(source: str) -> "Star | None":
                request = Request(source=source, machine=machine, purpose=purpose, users=users if users > 1 else None)
                return star_at_hand(self.planner, request, cancel)

            return picks(machine, settings, purpose=purpose, users=users, cancel=cancel, known_star=known_star)

        if _is_welcome(state):
            self.tasks.start("suggestions", work, lambda found: self.update(suggestions=found), delay=_AFTER_PAINTING)
        else:
            self.tasks.cancel("suggestions")

    def _mark(self, listing: Listing, marks: dict[str, Cell], star: "Star | None") -> None:
        if self.state.listing and self.state.listing.place is listing.place:
            self.update(marks=marks, star=star)


def _question(answer: Answer) -> object:
    """All but the free memory: while only that moves, the last advice stays."""
    case = answer.case
    return case.subject, case.flags, case.machine.name, case.request.purpose, case.request.users


def _is_welcome(state: State) -> bool:
    """Home is on show, and no plan is on its way to replace it."""
    return state.at_home or (state.planned is None and not state.busy)
