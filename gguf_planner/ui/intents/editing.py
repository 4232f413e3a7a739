"""Changing the flags. Their text is the only truth, so every control and button edits it."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QTimer, Signal

from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Flags
from gguf_planner.flags.parse import LONGEST_TEXT
from gguf_planner.runtimes import flag_text
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import unbounded, without_overrides
from gguf_planner.ui.intents.intent import Intents, Services

PAUSE_MILLISECONDS = 150
_LONGEST_READ_AT_ONCE = 5000
_TUNING = (args.UBATCH, args.BATCH, args.PARALLEL, args.LOAD_MODE, args.MMAP, args.EMBEDDINGS, args.FIT_TARGET)
_parsed = lru_cache(maxsize=1, typed=True)(flag_text.parse_command)


class Editing(Intents):
    named_model = Signal(str)
    """A command that was pasted or entered names this source."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._named: str | None = None
        self._is_completing = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(lambda: self._once_read(self._paused))
        self.store.watch(self, lambda state: (state.build, type(state.build)), lambda state: self._parse())
        self.store.watch(self, lambda state: (state.options, state.wish), lambda state: self.drop_placement())

    def typed(self, text: str) -> None:
        """From the box. A model's name is not opened letter by letter, but only when pasted."""
        before = self.state.flags_text
        if text == before:
            return
        self.update(flags_text=text)
        if is_one_keystroke(before, text):
            self._pause.start()
        else:
            self._once_read(self.submit)

    def refuse_long_paste(self) -> None:
        sentence = self.tr("That is longer than {count} characters, so it was not pasted. Paste only the command.")
        self.announce(sentence.format(count=f"{LONGEST_TEXT:,}"))

    def completing(self, is_completing: bool) -> None:
        """While completions are on offer, a half-typed flag is not yet a wrong one."""
        self._is_completing = is_completing
        if not is_completing and self.state.flags_text != self.state.parsed_text:
            self._pause.start()

    def _once_read(self, then: Callable[[], None]) -> None:
        """A long text is parsed off the Qt thread first, so that `then` finds it ready."""
        text, build = self.state.flags_text, self.state.build

        def unless_changed(_: object) -> None:
            if self.state.flags_text == text:
                then()

        if len(text) <= _LONGEST_READ_AT_ONCE:
            then()
        else:
            self.tasks.start("flags", lambda _: _parsed(text, build), unless_changed)

    def _paused(self) -> None:
        if not (self._is_completing and _parsed(self.state.flags_text, self.state.build).errors):
            self._parse()

    def submit(self) -> None:
        self._parse()
        named, self._named = self._named, self.state.parsed.model
        if self._named and self._named != named:
            self.named_model.emit(self._named)

    def replace(self, text: str) -> None:
        """New text, with no wait. It opens no model."""
        self.update(flags_text=text.replace("\r\n", "\n"))  # as the box holds it, or underlines would slip
        self._parse()
        self._named = self.state.parsed.model

    def restore(self, text: str, placement: str) -> None:
        """From the last run: the text, and the part of it that the planner wrote."""
        self.update(placed=flag_text.parse_command(placement).flags)
        self.replace(text)

    def set(self, values: Mapping[Flag[Any], Any]) -> None:
        """None removes a flag."""
        text = self.state.flags_text
        for flag, value in values.items():
            text = flag_text.edit(text, flag, value)
        self.replace(text)

    def apply(self, flags: Flags, *, for_purpose: bool = False) -> None:
        """Edit the text until it says a plan's `flags`, and remember which of them the planner chose.

        `for_purpose` tells that the plan's context is the purpose's, and no choice of the user's.
        """
        own, shown = self.state.own_flags, self.state.answer
        if shown:
            case = shown.case
            flags = case.runtime.without_implied(case.problem.with_flags(own), flags)
        keeps_context = shown is not None and flags[args.CONTEXT] == shown.estimate.context
        if keeps_context and args.CONTEXT not in self.state.parsed.flags:
            flags = flags.without(args.CONTEXT)  # the default needs no writing, and may not suit the next model
        flags = unbounded(flags, own)
        chose_context = args.CONTEXT not in own and (for_purpose or keeps_context)
        tuned = flags.only(*flags.with_role("placement"), *_TUNING, *[args.CONTEXT] * chose_context)
        self.update(placed=_chosen(tuned, own), chosen_mode=None)
        self.replace(flag_text.apply(self.state.flags_text, flags))

    def drop_placement(self) -> None:
        """What the planner wrote for one machine or purpose says nothing of another."""
        if self.state.placed.entries:
            self.leave_model(keep_name=True)

    def leave_model(self, *, keep_name: bool) -> None:
        """Drop what belonged to the last model: the planner's placement, and its name in a command."""
        self._parse()
        own = self.state.own_flags
        gone = [entry.flag for entry in self.state.placed.entries if entry.flag not in own]
        text = flag_text.remove(self.state.flags_text, *gone, *(() if keep_name else own.with_role("model")))
        if args.OVERRIDE_TENSOR in self.state.placed and (patterns := own[args.OVERRIDE_TENSOR]):
            text = flag_text.edit(text, args.OVERRIDE_TENSOR, patterns)
        self.update(placed=Flags())
        self.replace(text)

    def _parse(self) -> None:
        self._pause.stop()
        state = self.state
        parsed = _parsed(state.flags_text, state.build)
        moved = parsed.flags.with_role("placement") != state.parsed.flags.with_role("placement")
        self.update(parsed=parsed, parsed_text=state.flags_text, chosen_mode=None if moved else state.chosen_mode)


def _chosen(planned: Flags, typed: Flags) -> Flags:
    """What differs from the typed flags. A plan adds its patterns to a typed -ot, and only those are its own."""
    chosen = planned.without(*(flag for flag in typed if typed.all(flag) == planned.all(flag)))
    return without_overrides(chosen, typed)


def is_one_keystroke(before: str, after: str) -> bool:
    """As against a paste. A letter typed over a selection counts."""
    if len(after) <= 1:
        return True
    same = next((index for index, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    return before.endswith(after[(min(len(before), len(after)) if same is None else same) + 1 :])
