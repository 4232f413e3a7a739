"""Trades, each with its speed and its cost in quality. The best stands under the verdict."""

from PySide6.QtWidgets import QFrame

from gguf_planner.runtimes.plan import Trade
from gguf_planner.ui import theme, words
from gguf_planner.ui.context import Context
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.state import State
from gguf_planner.ui.widgets.basics import STRETCH, ElidedLabel, Glyph, Label, button, column, heading, restyle, row


class TradeRow(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.trade: Trade | None = None
        self._glyph, self.sentence, self.effect = (
            Glyph("spark"),
            Label(wrap=True),
            ElidedLabel(tone="muted", scale=0.92),
        )
        self.apply = button(self.tr("Apply"), self._apply, role="link")
        said = column(STRETCH, self.sentence, self.effect, STRETCH, gap=1)
        self.setLayout(row(self._glyph, (said, 1), self.apply, gap=10, margins=(14, 6, theme.GAP, 6)))

    def _apply(self) -> None:
        if self.trade:
            self._context.advice.apply(self.trade)

    def show_trade(self, trade: Trade, state: State) -> None:
        self.trade, now = trade, state.advice.answer
        self._glyph.show_icon(*(("warning", "warn") if trade.is_free else ("spark", "accent")))
        self.sentence.show_text(translated(trade.sentence), "")
        self.effect.show_text(
            words.dotted(
                words.generating(trade.speed),
                words.reading(trade.speed) if trade.kind == "batch" else "",
                words.first_token(trade.speed),
                words.quality_change(now.quality if now else None, trade.quality),
            )
        )
        self.apply.setText(self.tr("Copy") if trade.command else self.tr("Apply"))
        self.apply.setAccessibleName(self.apply.text())
        self.apply.setAccessibleDescription(f"{self.sentence.text()} {self.effect.text()}")
        self.apply.setEnabled(state.current)
        self.apply.show()

    def say(self, text: str, glyph: str) -> None:
        self.trade = None
        self._glyph.show_icon(glyph, "muted")
        self.sentence.show_text(text, "muted")
        self.effect.hide()
        self.apply.hide()


class BestTrade(TradeRow):
    """It keeps its room while the advice is worked out, so that the bars do not jump."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.setProperty("role", "notice")
        self.setMinimumHeight(self.sizeHint().height())
        context.watch(self, lambda state: (state.advice, state.advising, state.current, state.planned), self._draw)

    def _draw(self, state: State) -> None:
        advice, planned = state.advice, state.planned
        best = next(iter(advice.trades), None)
        self.setVisible(bool(best or (planned and "grid" in planned.case.runtime.features)))
        restyle(self, tone="warn" if best and best.is_free else "accent" if advice.lead else "muted")
        if best:
            self.show_trade(best, state)
        elif advice.answer is None:
            self.say(self.tr("Weighing the trades…") if state.advising else self.tr("No trade to offer."), "spark")
        elif advice.answer.estimate.refusal:  # no matter of size
            self.say(self.tr("No trade to offer."), "info")
        elif all(answer.verdict.runs is False for answer in advice.answer.modes.values()):
            self.say(
                self.tr("No quant or context here would fit either. Try a smaller model, or another machine."), "info"
            )
        else:
            self.say(self.tr("No trade would be worth its cost here."), "check")


class OtherTrades(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.setProperty("role", "card")
        self.rows: list[TradeRow] = []
        self._column = column(row(heading(self.tr("Other trades")), margins=(14, 0, 0, 2)), gap=0, margins=(0, 9, 0, 4))
        self.setLayout(self._column)
        context.watch(self, lambda state: (state.advice, state.current), self._draw)

    def _draw(self, state: State) -> None:
        trades = state.advice.trades[1:]
        while len(self.rows) < len(trades):
            self.rows.append(TradeRow(self._context))
            self._column.addWidget(self.rows[-1])
        for line, trade in zip(self.rows, trades, strict=False):
            line.show_trade(trade, state)
        for index, line in enumerate(self.rows):
            line.setVisible(index < len(trades))
        self.setVisible(bool(trades))
