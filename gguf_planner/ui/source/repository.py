"""The open repository or folder: its card, its quants, and Download."""

from collections import Counter

from PySide6.QtWidgets import QWidget

from gguf_planner.core.quality import CREDIT
from gguf_planner.core.units import format_size, format_tokens
from gguf_planner.flags.secrets import public_address
from gguf_planner.planner.advice.recommend import why_no_star
from gguf_planner.planner.plan.companions import Wanted
from gguf_planner.sources.listing import Listing, Variant
from gguf_planner.sources.names import family_words
from gguf_planner.sources.place import Card
from gguf_planner.sources.settings import HUB_TITLES
from gguf_planner.ui import theme, words
from gguf_planner.ui.context import Context
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.source.results import card_row, popularity
from gguf_planner.ui.state import State, variant_key
from gguf_planner.ui.widgets.basics import STRETCH, Chip, ElidedLabel, Label, button, column, frame, heading, row
from gguf_planner.ui.widgets.rows import Row, RowList


class RepositoryPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.name = ElidedLabel(scale=1.1, bold=True)
        self.origin, self.base = ElidedLabel(tone="muted", scale=0.92), ElidedLabel(tone="muted", scale=0.92)
        self.licence, self.gated = Chip(), Chip(self.tr("Gated"), tone="warn")
        self.cached = Chip(self.tr("Cached copy"), tone="warn")
        self.caption, self.fit_caption = heading(""), Label(tone="muted", scale=0.92)
        self.quants = RowList(self.tr("Quants"), self._choose, follow=True)
        self.download = button(self.tr("Download"), context.downloads.start, glyph="download")
        self.download.setMinimumHeight(34)
        self.credit = Label(translated(CREDIT), tone="muted", scale=0.8, wrap=True)
        self.credit.setContentsMargins(10, 2, 10, 2)
        self.no_star = Label(tone="warn", scale=0.92, wrap=True)
        self.no_star.setContentsMargins(10, 2, 10, 2)
        self.key = Label(
            self.tr("~ Judged from the file's size, until it is opened."), tone="muted", scale=0.8, wrap=True
        )
        self.key.setContentsMargins(10, 2, 10, 0)
        self._chips = QWidget()
        self._chips.setLayout(
            row(self.licence, self.gated, self.cached, STRETCH, gap=theme.TIGHT, margins=(0, 5, 0, 0))
        )
        card = frame("card", column(self.name, self.origin, self.base, self._chips, gap=1, margins=(12, 10, 12, 11)))
        captions = row(self.caption, STRETCH, self.fit_caption, margins=(10, theme.GAP, 10, 0))
        self.setLayout(
            column(card, captions, (self.quants, 1), self.no_star, self.key, self.credit, self.download, gap=6)
        )
        context.watch(self, lambda state: state.listing, self._draw_card)
        context.watch(
            self,
            lambda s: (s.listing, s.variant, s.subject, s.marks, s.star, s.downloaded, s.conversions),
            self._draw_quants,
        )
        context.watch(self, _shows_band, lambda state: self.credit.setVisible(_shows_band(state)))
        context.watch(self, self._download_caption, self._draw_download)

    def _choose(self, value: Variant | Card) -> None:
        if isinstance(value, Card):
            self._context.source.open(f"{value.hub}://{value.id}")
        else:
            self._context.advice.leave_home()
            self._context.source.choose(value)

    def _draw_card(self, state: State) -> None:
        listing = state.listing
        self.setVisible(listing is not None)
        if listing is None:
            return
        source, card = listing.source, listing.card or Card(id="", hub="")
        place = source.repository or public_address(source.location)
        owner, name = words.place_and_name(place)
        self.name.setText(name)
        self.origin.setText(words.dotted(source.host, owner, HUB_TITLES.get(source.hub or ""), popularity(card)))
        self.base.show_text(self.tr("From {model}").format(model=card.base_model) if card.base_model else "")
        self.licence.show_text((card.licence or "")[:24])
        self.gated.setVisible(bool(card.gated))
        self.cached.setVisible(listing.cached)
        self._chips.setVisible(bool(card.licence or card.gated or listing.cached))

    def _draw_quants(self, state: State) -> None:
        if state.listing is None:
            return
        self.quants.follow = not state.conversions  # opening one would take the list away
        if state.conversions:
            self.caption.setText(self.tr("GGUF conversions"))
            self.quants.show_rows([card_row(card) for card in state.conversions])
        else:
            self.caption.setText(self.tr("Quants") if state.listing.variants else self.tr("No GGUF files here"))
            titles = _titles(state.listing)
            self.quants.show_rows([self._row(state, each, titles[each]) for each in titles], state.variant)
        is_starless = len(state.marks) > 1 and state.star is None
        self.no_star.show_text(translated(why_no_star(state.marks.values(), state.own_flags)) if is_starless else "")
        self.key.setVisible(any(cell.approximate for cell in state.marks.values()))
        context = next((cell.context for cell in state.marks.values()), None)
        self.fit_caption.setText(
            self.tr("at {tokens} context").format(tokens=format_tokens(context)) if context else ""
        )

    def _row(self, state: State, variant: Variant, title: str) -> Row:
        cell, is_here = state.marks.get(variant_key(variant)), variant_key(variant) in state.downloaded
        tags = {
            "projector": self.tr("Projector"),
            "draft": self.tr("Draft"),
            "adapter": self.tr("Adapter"),
            "imatrix": self.tr("Imatrix"),
            "other": self.tr("Other"),
        }
        star = state.star if cell and state.star and variant_key(state.star.variant) == variant_key(variant) else None
        speed, band = (cell.speed, words.band(cell.quality)) if cell else (None, "")
        about = "~" if cell and cell.approximate else ""
        tip = (
            variant.files[0].path,
            translated(star.recommendation.reason) if star else "",
            words.dotted(words.generating(speed), words.reading(speed), words.first_token(speed)),
            self.tr("{count} shards").format(count=len(variant.files)) if len(variant.files) > 1 else "",
            translated(cell.sentence) if cell else "",
            self.tr("Judged from the file's size, until it is opened.") if cell and cell.approximate else "",
            self.tr("Downloaded") if is_here else "",
        )
        return Row(
            value=variant,
            title=title,
            subtitle=" · ".join(filter(None, (format_size(variant.bytes), band and about + band))),
            figure=self.tr("{rate} t/s").format(rate=about + words.rate(speed).removeprefix("≈ ")) if speed else "",
            starred=star is not None,
            mark=cell.placement if cell else "",
            tag="" if cell else self.tr("Incomplete") if variant.missing else tags.get(variant.role, " "),
            glyph="disk" if is_here else "",
            glyph_name=self.tr("Downloaded") if is_here else "",
            tip="\n".join(filter(None, tip)),
        )

    def _download_caption(self, state: State) -> tuple[str, bool] | None:
        """With whether it can be pressed. None for what is not on the web."""
        variant = state.variant
        if state.listing is None or state.listing.source.kind not in ("hub", "url"):
            return None
        if variant is None:
            size = state.subject.model.file_bytes if state.subject and not state.step else 0
        else:
            wanted = [variant, variant.projector if Wanted.by(state.parsed.flags).pairs_projector else None]
            size = sum(each.bytes for each in wanted if each and variant_key(each) not in state.downloaded)
            size += state.companion_bytes
            if not size:
                return self.tr("Downloaded"), False
        return self.tr("Download {size}").format(size=format_size(size) if size else "").strip(), state.can_download

    def _draw_download(self, state: State) -> None:
        caption = self._download_caption(state)
        self.download.setVisible(caption is not None)
        if caption:
            self.download.setText(f" {caption[0]}")
            self.download.setAccessibleName(caption[0])
            self.download.setEnabled(caption[1])


def _shows_band(state: State) -> bool:
    """Here or on any tab: the bands' licence asks for the credit beside them."""
    return bool(state.answer and state.answer.quality)


def _titles(listing: Listing) -> dict[Variant, str]:
    """The quant alone, unless two files of one role share it."""
    labels = Counter((variant.role, variant.label) for variant in listing.variants)
    names = Counter(variant.name.rpartition("/")[2] for variant in listing.variants)
    several_models = len({family_words(variant.name) for variant in listing.models}) > 1

    def title(variant: Variant) -> str:
        name = variant.name.rpartition("/")[2]
        if labels[variant.role, variant.label] == 1 and not (several_models and listing.source.kind != "hub"):
            return variant.label
        return name if names[name] == 1 else variant.files[0].path

    return {variant: title(variant) for variant in listing.variants}
