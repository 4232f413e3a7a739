"""The open model on several machines, side by side."""

import math
import threading
from functools import partial

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QMenu

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.units import format_tokens
from gguf_planner.machines.options import MachineOptions
from gguf_planner.machines.profiles import THIS_COMPUTER
from gguf_planner.planner.machines import comparing
from gguf_planner.planner.machines.comparing import Candidate
from gguf_planner.ui import words
from gguf_planner.ui.context import Context
from gguf_planner.ui.machines.compare_card import CompareCard
from gguf_planner.ui.machines.page import Page, arrange, empty_state
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.state import State
from gguf_planner.ui.widgets.bar import MOST_HEADROOM, Legend
from gguf_planner.ui.widgets.basics import Chooser, ElidedLabel, Label, button, column, plain_caption, row
from gguf_planner.ui.widgets.gpu_field import GpuField

STARTERS = ("RTX 5060 Ti 16GB", "RTX 3090 24GB", "RTX 5090 32GB", "Apple M4 Max 40-core 64GB")
"""Shown until the user has chosen some."""
_NEXT_CARD, _NEXT_FRAME = "next card", 0.01


class ComparePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.cards: dict[str, CompareCard] = {}
        self._cards, self._legend = column(), Legend()
        self._asked: dict[str, object] = {}
        self._turn = threading.Lock()  # threads that all compute would starve the window's
        self._title, self._caption = ElidedLabel(bold=True, scale=1.15), Label(tone="muted", wrap=True)
        self._empty = empty_state(
            self.tr("Open a model to compare machines"),
            self.tr("See whether it fits each one, how fast it runs there, and with how long a context."),
        )
        self.field = GpuField(context.tasks)
        self.field.setPlaceholderText(self.tr("Add any GPU: 2x 3090, H100, M3 Ultra 256…"))
        self.field.setAccessibleName(self.tr("A machine to add to the comparison"))
        self.field.returnPressed.connect(self._add_typed)
        self.saved_menu = QMenu(self)
        self._saved = button(self.tr("Saved"), role="menu", name=self.tr("Add a saved machine"))
        self._saved.setMenu(self.saved_menu)
        adding = row((self.field, 1), button(self.tr("Add"), self._add_typed, glyph="plus"), self._saved)
        self._order = "turn"
        self.order = Chooser(self.tr("Order of the machines"), self._sort_by, role="quiet")
        orders = {
            "turn": self.tr("Quickest for the purpose"),
            "generate": self.tr("Fastest generation"),
            "prompt": self.tr("Fastest prompt"),
            "context": self.tr("Longest context"),
            "": self.tr("As added"),
        }
        self.order.offer((caption, order) for order, caption in orders.items())
        title = column(row((self._title, 1), self.order), self._caption, gap=1)
        self.lay_out(adding, self.notice, self._empty, title, self._legend, self._cards)
        context.watch_visible(self, lambda s: (_question(s), _names(s), s.machine_names, s.options), self._ask)

    def wake(self) -> None:
        """Memory, profiles and calibrations may all have changed meanwhile."""
        self._ask(self.context.state)

    def sleep(self) -> None:
        self.context.tasks.cancel(_NEXT_CARD, *map(_slot, self.cards))
        self._asked.clear()

    def _add_a_card(self, _: None) -> None:
        """Making them all in one go would hold up the window."""
        self._ask(self.context.state, new_cards=1)

    def _ask(self, state: State, new_cards: int = 0) -> None:
        subject, names, chosen = state.subject, _shown(state), _chosen(state)
        is_open = subject is not None and not subject.why_no_estimate
        self._empty.setVisible(not is_open)
        self.order.setVisible(is_open)
        self._title.show_text(words.dotted(subject.name, subject.quant) if subject and is_open else "")
        self._offer_saved([name for name in (THIS_COMPUTER, *state.machine_names) if name not in names])
        shown = names if is_open else ()
        if later := [name for name in shown if name not in self.cards][new_cards:]:
            shown = tuple(name for name in shown if name not in later)
            self.context.tasks.start(_NEXT_CARD, lambda _: None, self._add_a_card, delay=_NEXT_FRAME)
        for name in [name for name in self.cards if name not in shown]:
            self.context.tasks.cancel(_slot(name))
            self._asked.pop(name, None)
        arrange(self._cards, self.cards, shown, self._card)
        for name in shown:
            options = state.options if name == chosen else None
            self.cards[name].show_chosen(name == chosen)
            self.cards[name].show()  # now, while the workers stand aside
            if self._asked.get(name) != (_question(state), options):
                self._asked[name] = _question(state), options
                arrived = partial(self._arrived, name)
                self.context.tasks.start(_slot(name), partial(self._work, state, name, options), arrived, arrived)
        self._draw_summary()

    def _work(self, state: State, name: str, chosen: MachineOptions | None, cancel: Cancel) -> Candidate:
        assert state.subject
        planner, options = self.context.planner, chosen or comparing.options_for(name)
        machine = planner.machine(options, cancel=cancel)  # a silent worker waits here, in nobody's way
        with self._turn:
            cancel.check()
            return comparing.candidate(
                planner, state.request(state.subject, state.own_parsed, machine), options, cancel
            )

    def _arrived(self, name: str, outcome: Candidate | PlannerError) -> None:
        self.cards[name].draw(outcome)
        self._draw_summary()

    def _sort_by(self, order: str) -> None:
        self._order = order
        self._draw_summary()

    def _rank(self, name: str) -> tuple[bool, bool, float]:
        candidate = self.cards[name].candidate
        if candidate is None:
            return True, True, math.inf
        return False, candidate.answer.verdict.runs is False, comparing.ORDERS[self._order](candidate)

    def _draw_summary(self) -> None:
        names = [name for name in _shown(self.context.state) if name in self.cards]
        for index, name in enumerate(sorted(names, key=self._rank) if self._order else names):
            if self._cards.indexOf(self.cards[name]) != index:
                self._cards.insertWidget(index, self.cards[name])
        drawn = [card for card in self.cards.values() if card.candidate]
        stacks = [stack for card in drawn for stack in card.bars.stacks]
        self._legend.explain(stacks)
        extent = max(
            ((each.size or each.needed) * min(max(1, each.fullness), MOST_HEADROOM) for each in stacks), default=0
        )
        for card in drawn:
            card.scale_to(extent)
        self._caption.show_text(self._explanation(drawn[0].candidate if drawn else None) if self.cards else "")

    def _explanation(self, candidate: Candidate | None) -> str:
        best, answer = self.tr("Each with its best flags."), candidate and candidate.answer
        if answer and answer.estimate.context:
            best = self.tr("{purpose}: each with its best flags at a context of {context}.").format(
                purpose=translated(answer.case.problem.purpose.title),
                context=format_tokens(answer.estimate.context // (answer.case.request.users or 1)),
            )
        users = self.tr("The figures are each user's.") if answer and answer.case.request.users else ""
        rest = self.tr("The bars share one scale."), self.tr("A card from the table gets this computer's RAM.")
        return " ".join(filter(None, (best, users, *rest)))

    def _card(self, name: str) -> CompareCard:
        card = CompareCard(name)
        card.plan.clicked.connect(lambda: self._plan(card.candidate))
        card.remove.clicked.connect(lambda: self._keep([each for each in _names(self.context.state) if each != name]))
        return card

    def _plan(self, candidate: Candidate | None) -> None:
        if candidate is None:
            return
        self.plan_on(candidate.options)
        if self.context.state.parsed.flags != (flags := candidate.answer.flags):
            self.context.flags.apply(flags)

    def _offer_saved(self, names: list[str]) -> None:
        self.saved_menu.clear()
        for name in names:
            self.saved_menu.addAction(plain_caption(words.machine_title(name)), partial(self._add, name))
        self._saved.setVisible(bool(names))

    def _add_typed(self) -> None:
        def known(name: str) -> None:
            self.field.clear()
            self._add(name)

        if text := self.field.text().strip():
            self.context.tasks.start(
                "compare name", lambda cancel: comparing.proper_name(text), known, self.notice.show_error
            )

    def _add(self, name: str) -> None:
        self.notice.say("")
        self._keep([name, *_names(self.context.state)])

    def _keep(self, names: list[str]) -> None:
        self.context.settings.set(compared=tuple(dict.fromkeys(names)) or (THIS_COMPUTER,))


def _names(state: State) -> tuple[str, ...]:
    return state.settings.compared or tuple(dict.fromkeys((THIS_COMPUTER, *state.machine_names, *STARTERS)))


def _chosen(state: State) -> str:
    options = state.options
    if options.describes_gpus:
        return " + ".join(options.gpus) or QCoreApplication.translate("Toolbar", "No GPU")
    return options.machine or THIS_COMPUTER


def _shown(state: State) -> tuple[str, ...]:
    names, chosen = _names(state), _chosen(state)
    return names if chosen in names else (chosen, *names)


def _question(state: State) -> object:
    return state.subject, state.own_flags, state.build, state.settings.margin, state.wish


def _slot(name: str) -> str:
    return f"compare {name}"
