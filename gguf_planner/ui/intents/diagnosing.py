"""Explaining a log that was pasted, opened or left by our own run. Its text is never kept."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.runtimes.flag_text import naming_key
from gguf_planner.ui.intents.editing import Editing
from gguf_planner.ui.intents.intent import Intents, Services
from gguf_planner.ui.intents.opening import Opening
from gguf_planner.ui.intents.searching import Searching

if TYPE_CHECKING:
    from gguf_planner.planner.serve.diagnosis.diagnosing import Diagnosis

_SLOT = "diagnosis"


class Diagnosing(Intents):
    def __init__(self, services: Services, source: Opening, search: Searching, flags: Editing) -> None:
        super().__init__(services)
        self._search, self._flags = search, flags
        source.met_log.connect(self.read_file)
        search.met_log.connect(self.read)
        search.met_long_text.connect(self.read_if_log)
        self.window.cancelling.connect(self.dismiss)
        self.store.watch(self, lambda state: bool(state.step), lambda state: self.dismiss() if state.step else None)

    def read(self, text: str) -> None:
        self._start(lambda: text)

    def read_file(self, path: str) -> None:
        from gguf_planner.planner.serve.diagnosis.reading import read_log

        self._start(lambda: read_log(path))

    def read_if_log(self, text: str) -> None:
        """For a text that is too long to be flags."""

        def work(cancel: Cancel) -> bool:
            from gguf_planner.planner.serve.diagnosis.reading import is_log

            return is_log(text)

        self.tasks.start(_SLOT, work, lambda is_log: self.read(text) if is_log else self._flags.refuse_long_paste())

    def show(self, diagnosis: "Diagnosis") -> None:
        self.update(diagnosis=diagnosis, diagnosing=False)
        self.window.plan_wanted.emit()

    def apply(self, diagnosis: "Diagnosis") -> None:
        """As if the mended command had been pasted. Only now may a hub be asked for the model that it names."""
        self.dismiss()
        self.window.plan_wanted.emit()
        if diagnosis.answer and diagnosis.answer.case.subject is self.state.subject:
            self._flags.apply(diagnosis.answer.flags)
        elif diagnosis.command and (diagnosis.answer or diagnosis.is_on_the_web):
            self._search.submit(diagnosis.command)
        else:
            self._flags.replace(naming_key(diagnosis.command or "", diagnosis.flags or ""))

    def dismiss(self) -> None:
        self.tasks.cancel(_SLOT)
        if self.state.diagnosis or self.state.diagnosing:
            self.update(diagnosis=None, diagnosing=False)

    def _start(self, text_of: Callable[[], str]) -> None:
        options = self.state.options

        def work(cancel: Cancel) -> "Diagnosis":
            from gguf_planner.planner.serve.diagnosis.diagnosing import diagnose

            return diagnose(self.planner, text_of(), options, cancel)

        def failed(error: PlannerError) -> None:
            self.update(diagnosing=False, listing_error=error)

        search = replace(self.state.search, words="", cards=(), more=False, error=None, notices=())
        self.update(diagnosis=None, diagnosing=True, listing_error=None, search=search)
        self.window.plan_wanted.emit()
        self.tasks.start(_SLOT, work, self.show, failed)
