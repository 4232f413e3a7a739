"""The open model on one machine: a verdict, four figures and the bars."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout

from gguf_planner.core.errors import PlannerError
from gguf_planner.core.units import format_rate, format_tokens
from gguf_planner.planner.machines.comparing import Candidate
from gguf_planner.ui import theme, words
from gguf_planner.ui.machines.page import CARD_MARGINS, NAME_WIDTH
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.widgets.bar import Stack
from gguf_planner.ui.widgets.basics import STRETCH, Chip, ElidedLabel, Label, button, column, restyle, row
from gguf_planner.ui.widgets.device_bars import DeviceBars
from gguf_planner.ui.widgets.marks import Mark

_UNKNOWN = "–"


class CompareCard(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.candidate: Candidate | None = None
        self.setProperty("role", "card")
        name = words.machine_title(name)
        self.setAccessibleName(name)
        self._mark, self.verdict = Mark(18), Label(self.tr("Working it out…"), tone="muted", wrap=True)
        self._figures = [Label(_UNKNOWN, bold=True, scale=1.15) for _ in range(4)]
        self.generate, self.prompt, self.wait, self.context = self._figures
        self.chosen = Chip(self.tr("Chosen"), tone="accent")
        self.bars = DeviceBars(thickness=12, name_width=NAME_WIDTH)
        self.plan = button("", role="quiet", glyph="play", name=self.tr("Plan for {name}").format(name=name))
        self.remove = button(
            "", role="quiet", glyph="close", name=self.tr("Remove {name} from the comparison").format(name=name)
        )
        head = row(
            self._mark,
            (column(row(ElidedLabel(name, bold=True), self.chosen, STRETCH), self.verdict, gap=1), 1),
            self._figure(self.generate, self.tr("tokens/s"), self.tr("Tokens generated a second, approximately")),
            self._figure(self.prompt, self.tr("prompt/s"), self.tr("Tokens of a prompt read a second, approximately")),
            self._figure(self.wait, self.tr("first token"), self.tr("The wait for the purpose's usual prompt")),
            self._figure(
                self.context,
                self.tr("max context"),
                self.tr("The longest context with all but experts on its GPUs, or in its RAM if it has none"),
            ),
            row(self.plan, self.remove, gap=0),
            gap=theme.PAD,
        )
        self.setLayout(column(head, self.bars, gap=6, margins=CARD_MARGINS))
        self.bars.hide()
        self.plan.setEnabled(False)

    def _figure(self, value: Label, caption: str, meaning: str) -> QLayout:
        label = Label(caption, tone="muted", scale=0.88)
        for each in (value, label):
            each.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            each.setToolTip(meaning)
        value.setAccessibleDescription(meaning)
        value.setMinimumWidth(value.fontMetrics().horizontalAdvance("8.8 min"))
        return column(None, value, label, None, gap=0)

    def show_chosen(self, is_chosen: bool) -> None:
        """The chosen machine is always compared."""
        self.chosen.setVisible(is_chosen)
        self.remove.setEnabled(not is_chosen)

    def scale_to(self, extent: float) -> None:
        """`extent` bytes take a bar's whole width."""
        for line in self.bars.lines:
            line.bar.show_stack(line.bar.stack, max(1, extent / (line.bar.stack.size or line.bar.stack.needed or 1)))

    def draw(self, outcome: Candidate | PlannerError) -> None:
        self.candidate = candidate = None if isinstance(outcome, PlannerError) else outcome
        self.bars.setVisible(candidate is not None)
        self.plan.setEnabled(candidate is not None)
        for label in self._figures:
            label.setText(_UNKNOWN)
            restyle(label, tone="")
        if candidate is None:
            self._mark.show_mark("unknown")
            self.verdict.show_text(translated(str(outcome)), "bad")
            return
        answer, verdict = candidate.answer, candidate.answer.verdict
        self._mark.show_mark("unknown" if verdict.fits is None else verdict.placement)
        self.verdict.show_text(translated(verdict.sentence), "muted")
        stacks = list(map(Stack.of, answer.case.machine.devices, answer.estimate.devices, verdict.devices))
        self.bars.show_stacks(stacks)
        if speed := candidate.speed:
            self.prompt.setText(format_rate(speed.prompt))
            if speed.generate:
                self.generate.setText(words.rate(speed).removeprefix("≈ "))
                self.wait.setText(words.wait(speed.first_token or 0))
        if longest := candidate.longest_context:
            self.context.setText(format_tokens(longest - longest % 1024 if longest > 8192 else longest))
