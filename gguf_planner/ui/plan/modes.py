"""A card of bars for each offload mode. The chosen one is the plan."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QMoveEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QRadioButton, QWidget

from gguf_planner.core.units import format_size
from gguf_planner.planner.plan.case import Answer
from gguf_planner.runtimes.plan import MODES, Mode
from gguf_planner.runtimes.verdict import Verdict, weights_moved_to_ram
from gguf_planner.ui import theme, words
from gguf_planner.ui.context import Context
from gguf_planner.ui.plan.assumptions import AssumptionsDialog
from gguf_planner.ui.plan.headline import mark_of
from gguf_planner.ui.running.view import measured, measurements
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.state import State
from gguf_planner.ui.widgets.bar import Legend, Stack, headroom
from gguf_planner.ui.widgets.basics import ElidedLabel, Label, button, column, restyle, row
from gguf_planner.ui.widgets.device_bars import DeviceBars
from gguf_planner.ui.widgets.marks import Mark, mark_tone, mark_word


class Modes(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._fold_line = context, 0
        titles = {"full": self.tr("Full offload"), "partial": self.tr("Partial offload"), "cpu": self.tr("CPU only")}
        self.cards = {mode: ModeCard(titles[mode]) for mode in MODES}
        group = QButtonGroup(self)
        for number, card in enumerate(self.cards.values()):
            group.addButton(card.radio, number)
        group.idClicked.connect(lambda number: context.plan.choose_mode(MODES[number]))
        self.legend = Legend()
        self.assumptions = button(self.tr("Assumptions…"), lambda: AssumptionsDialog(context).open(), role="link")
        self.assumptions.setToolTip(self.tr("Margin, overhead, and programs to plan without"))
        self.setLayout(column(*self.cards.values(), row((self.legend, 1), self.assumptions, margins=(2, 0, 0, 0))))
        context.watch_visible(
            self, lambda s: (s.planned, s.machine, s.mode, s.second_opinions, measurements(s.runs)), self._draw
        )

    def keep_above(self, fold_line: int) -> None:
        """Where the page ends, from the top of this widget's parent."""
        self._fold_line = fold_line
        self._fold()

    def moveEvent(self, event: QMoveEvent) -> None:
        self._fold()

    def _fold(self) -> None:
        """In a short window the other cards keep to a line, so that the chosen bars are in view."""
        state = self._context.state
        shown = {mode: card for mode, card in self.cards.items() if not card.isHidden()}
        is_short = self.y() + sum(card.open_height + theme.GAP for card in shown.values()) > self._fold_line
        for mode, card in shown.items():
            card.unfold(mode == state.mode or not (is_short or card.repeats_full))
        self.legend.explain(
            [stack for card in shown.values() if not card.bars.isHidden() for stack in card.bars.stacks]
        )

    def _draw(self, state: State) -> None:
        if state.planned is None:
            return
        stacks = {mode: stacks_of(state, mode) for mode in state.planned.modes}
        everything = [stack for each in stacks.values() for stack in each]
        for mode, card in self.cards.items():
            card.setVisible(mode in stacks)
            if mode in stacks:
                card.bars.show_stacks(stacks[mode], headroom(everything), used_only=mode == "cpu")
                card.draw(mode, state.planned.modes[mode], state.verdicts[mode], chosen=mode == state.mode)
                if mode == "partial":
                    card.note_repeat(stacks[mode] == stacks.get("full"))
        self._fold()


def stacks_of(state: State, mode: Mode) -> list[Stack]:
    assert state.planned and state.machine
    estimate, theirs = state.planned.modes[mode].estimate, state.second_opinions.get(mode)
    stacks, held = [], measured(state.runs, state.planned.modes[mode])
    for index, (device, use) in enumerate(zip(state.machine.devices, estimate.devices, strict=True)):
        stack = Stack.of(device, use, state.verdicts[mode].devices[index])
        stack = replace(stack, measured=held[index]) if held else stack
        pool = sum(part.total for part in use.growth) if estimate.pool else 0
        stacks.append(replace(stack, pool=pool, tick=theirs.devices[index].total if theirs and use.total else None))
    return stacks


class ModeCard(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("role", "mode")
        self.radio = QRadioButton(title)
        self.radio.setAccessibleName(title)
        self.radio.setFont(theme.font(bold=True))
        self.summary, self.speed = ElidedLabel(tone="muted"), Label(tone="muted")
        self.mark, self.word, self.shortfall = Mark(), Label(bold=True), Label(tone="muted")
        self.bars, self.repeats_full = DeviceBars(), False
        self._head = row(
            self.radio, (self.summary, 1), self.shortfall, self.speed, theme.TIGHT, row(self.mark, self.word, gap=5)
        )
        self.setLayout(column(self._head, self.bars, gap=5, margins=(14, 8, 14, 8)))

    @property
    def open_height(self) -> int:
        return self._head.sizeHint().height() + (0 if self.repeats_full else self.bars.sizeHint().height() + 5) + 18

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.click()

    def draw(self, mode: Mode, answer: Answer, verdict: Verdict, *, chosen: bool) -> None:
        if chosen:
            self.radio.setChecked(True)
        self.radio.setFocusPolicy(Qt.FocusPolicy.TabFocus if chosen else Qt.FocusPolicy.NoFocus)  # arrows do the rest
        restyle(self, chosen=chosen)
        self.radio.setAccessibleDescription(translated(verdict.sentence))
        self.summary.setText(self._summary(mode, answer))
        self.speed.show_text(words.generating(answer.speed) if verdict.runs is not False else "")
        is_over = verdict.runs is False and verdict.shortfall > 0
        self.shortfall.setText(self.tr("{size} short").format(size=format_size(verdict.shortfall)) if is_over else "")
        self.mark.show_mark(mark_of(verdict))
        fitting = self.tr("Tight") if verdict.tight else self.tr("Fits")
        word = {True: fitting, False: mark_word(verdict.placement), None: self.tr("Unknown")}[verdict.fits]
        self.word.show_text(word, "warn" if verdict.tight else mark_tone(mark_of(verdict)))

    def unfold(self, is_open: bool) -> None:
        self.bars.setVisible(is_open)
        self.shortfall.setVisible(not is_open and bool(self.shortfall.text()))

    def note_repeat(self, repeats_full: bool) -> None:
        """Bars that only repeat the card above are left out until this one is chosen."""
        self.repeats_full = repeats_full
        if repeats_full:
            self.summary.setText(self.tr("the same as full offload"))

    def _summary(self, mode: Mode, answer: Answer) -> str:
        estimate, layers = answer.estimate, answer.case.subject.model.layers
        if mode == "cpu":
            return self.tr("everything in RAM")
        if mode == "partial" and answer.verdict.placement == "gpu":
            return self.tr("nothing needs to stay in RAM")
        if "gpu-layers" not in answer.case.runtime.features or estimate.gpu_layers is None:
            return (
                self.tr("some parts in RAM")
                if mode == "partial"
                else self.tr("with {program}").format(program=answer.case.runtime.title)
            )
        places = len(estimate.layers) or (layers or 0) + 1
        moved = weights_moved_to_ram(estimate)
        placed = (
            self.tr("all {total} layers") if estimate.gpu_layers >= places else self.tr("{count} of {total} layers")
        )
        placed = placed.format(count=estimate.gpu_layers, total=places)
        if not moved:
            return placed
        pattern = {
            "experts": self.tr("{layers}, with {size} of experts in RAM"),
            "feed-forward": self.tr("{layers}, with {size} of feed-forward weights in RAM"),
        }.get(estimate.moved or "", self.tr("{layers}, with {size} of weights in RAM"))
        return pattern.format(layers=placed, size=format_size(moved))
