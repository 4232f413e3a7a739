"""The top of the plan: the model, the verdict, its speed, and the best trade."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QWidget

from gguf_planner.core.quality import CREDIT
from gguf_planner.core.units import format_rate, format_size
from gguf_planner.planner.plan.case import Answer
from gguf_planner.planner.plan.subject import Subject
from gguf_planner.runtimes.plan import Crowd
from gguf_planner.runtimes.verdict import Verdict
from gguf_planner.ui import theme, words
from gguf_planner.ui.context import Context
from gguf_planner.ui.plan.describe import DescribeDialog
from gguf_planner.ui.plan.trades import BestTrade
from gguf_planner.ui.sentences import as_title, translated
from gguf_planner.ui.stack.adding import add_to_stack
from gguf_planner.ui.state import State
from gguf_planner.ui.widgets.basics import STRETCH, Chip, ElidedLabel, Label, button, column, plain_tip, row
from gguf_planner.ui.widgets.device_bars import short_name
from gguf_planner.ui.widgets.marks import Mark

_MARK = 30
_LARGE, _LONG = 1.7, 1.35
_BAND_TONES = {"reduced": "warn", "poor": "bad"}


class Headline(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.mark, self.sentence = Mark(_MARK), Label(scale=_LARGE, bold=True, wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.detail, self.speeds, self.trade = ElidedLabel(tone="muted"), Speeds(context), BestTrade(context)
        verdict = column(STRETCH, self.sentence, self.detail, STRETCH, gap=2)
        self.setLayout(column(row(self.mark, (verdict, 1), self.speeds, gap=theme.PAD), self.trade))
        context.watch(self, lambda state: (state.answer, state.verdicts, state.advice), self._draw)

    def _draw(self, state: State) -> None:
        if state.answer is None or state.mode is None:
            return
        answer, verdict = state.answer, state.verdicts[state.mode]
        self.mark.show_mark("unknown" if verdict.fits and answer.estimate.missing else mark_of(verdict))
        self.sentence.setText(as_title(verdict.sentence))
        is_advised = state.advice.answer is not None and state.advice.answer.mode == state.mode
        self.detail.setText(
            words.dotted(self._context_of(answer, state.advice.crowd if is_advised else None), self._spare(verdict))
        )
        self.speeds.show_answer(answer, verdict, can_name=bool(state.options.gpus))
        self._size_sentence()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_sentence()

    def _size_sentence(self) -> None:
        """One that would take two lines is set smaller."""
        large, room = (
            theme.font(_LARGE, bold=True),
            self.width() - _MARK - self.speeds.sizeHint().width() - 2 * theme.PAD,
        )
        is_short = QFontMetrics(large).horizontalAdvance(self.sentence.text()) < room
        self.sentence.setFont(large if is_short else theme.font(_LONG, bold=True))

    def _context_of(self, answer: Answer, crowd: Crowd | None) -> str:
        """With several users, the verdict itself gives each one's share."""
        if crowd and crowd.users:
            room = self.tr("GPU room for {count} users") if crowd.on_gpus else self.tr("Room for {count} users")
            each = self.tr("{room}, ≈ {rate} tokens/s each")
            room = room.format(count=crowd.users)
            return each.format(room=room, rate=format_rate(crowd.generate)) if crowd.generate else room
        context = answer.estimate.context
        return self.tr("{count} tokens of context").format(count=f"{context:,}") if context else ""

    def _spare(self, verdict: Verdict) -> str:
        used = [device for device in verdict.devices[:-1] if device.needed] or verdict.devices[-1:]
        fullest = min(used, key=lambda device: device.spare or 0)
        spare = self.tr("{size} to spare on {device}") if fullest.kind != "host" else self.tr("{size} of RAM to spare")
        spare = spare.format(size=format_size(fullest.spare or 0), device=short_name(fullest.name))
        return spare if verdict.fits and not verdict.tight else ""


class Speeds(QWidget):
    """Generation, and under it the prompt's speed and the wait, all for the purpose's turn."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.rate = Label(scale=1.9, bold=True)
        self.unit, self.prompt, self.wait = (Label(tone="muted", scale=0.92) for _ in range(3))
        self.unit.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.unit.setContentsMargins(0, 0, 0, 3)
        for label in (self.prompt, self.wait):
            label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.name_gpu = button(
            self.tr("Name the GPU for tokens/s…"), lambda: DescribeDialog(context).open(), role="link"
        )
        top = row(STRETCH, self.rate, self.unit, gap=5)
        self.setLayout(column(STRETCH, top, self.prompt, self.wait, self.name_gpu, STRETCH, gap=0))

    def show_answer(self, answer: Answer, verdict: Verdict, *, can_name: bool) -> None:
        speed, case = answer.speed if verdict.runs is not False else None, answer.case
        unit = self.tr("tokens/s each") if case.request.users and speed and speed.generate else self.tr("tokens/s")
        self.rate.show_text(words.rate(speed) if speed else "")
        self.unit.show_text(unit if speed else "")
        self.prompt.show_text(words.reading(speed))
        self.wait.show_text(words.first_token(speed))
        self.name_gpu.setVisible(can_name and "speed" in case.runtime.features and bool(verdict.fits) and not speed)
        lines = []
        if speed:
            depth = self.tr("Predicted, with {count} tokens in the cache.").format(count=f"{speed.depth:,}")
            draft = self.tr("The draft gains least on prose, and most on code.") if speed.drafted else ""
            lines = [depth, case.problem.purpose.summary_within(answer.context_per_user), draft, *speed.assumptions]
        explained = "\n".join(map(translated, filter(None, lines)))
        self.setToolTip(plain_tip(explained))
        self.rate.setAccessibleDescription(explained)


class ModelLine(QWidget):
    """The model's name and facts, and its quality. While loading, the step."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.name, self.facts = ElidedLabel(bold=True), ElidedLabel(tone="muted")
        self.status, self.quality = Chip(tone="accent"), Chip()
        self.setLayout(row(self.name, (self.facts, 1), self.status, self.quality, add_to_stack(context)))
        context.watch(self, lambda state: state.answer, self._draw)

    def _draw(self, state: State) -> None:
        if state.answer is None:
            return
        subject, quality = state.answer.case.subject, state.answer.quality
        self.name.setText(subject.name)
        self.facts.setText(self._facts(subject))
        self.quality.setVisible(quality is not None)
        if quality:
            caption = self.tr("Quality: {band}").format(band=words.band(quality))
            self.quality.show_text(caption, "bad" if quality.warning else _BAND_TONES.get(quality.band, "muted"))
            scope = self.tr("Of this quant and cache, against the same model unquantized.")
            meaning = "\n".join(map(translated, filter(None, (scope, quality.warning, quality.note, CREDIT))))
            self.quality.setToolTip(plain_tip(meaning))
            self.quality.setAccessibleDescription(meaning)

    def _facts(self, subject: Subject) -> str:
        model = subject.model
        return words.dotted(
            subject.quant,
            format_size(model.file_bytes) if model.tensors else None,
            self.tr("{count} parameters").format(count=words.count(model.parameters)) if model.parameters else None,
            model.architecture if model.architecture != "unknown" else None,
        )


def mark_of(verdict: Verdict) -> str:
    return "unknown" if verdict.fits is None else verdict.placement
