"""Keeping the plans in step with the model, the flags and the machine."""

from dataclasses import replace
from typing import Literal

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import PlannerError
from gguf_planner.core.message import joined
from gguf_planner.planner.plan.answering import answer
from gguf_planner.planner.plan.case import Answer
from gguf_planner.planner.plan.second_opinion import second_opinions
from gguf_planner.runtimes.plan import Mode
from gguf_planner.ui.intents.editing import Editing
from gguf_planner.ui.intents.intent import Intents, Services
from gguf_planner.ui.state import State, same_devices, variant_key


class Planning(Intents):
    def __init__(self, services: Services, flags: Editing) -> None:
        super().__init__(services)
        self._flags = flags
        self._asked: object = None
        self.store.watch(
            self, lambda state: (_question(state), state.steady, _on_disk(state), state.lessons), self._plan
        )

    def choose_mode(self, mode: Mode) -> None:
        self.update(chosen_mode=mode)

    def find_best_flags(self, context: Literal["max"] | None = None) -> None:
        self._flags.submit()
        state = self.state
        subject, machine = state.subject, state.reading
        if subject is None or machine is None or state.parsed.errors or subject.why_no_estimate:
            return
        request = replace(state.request(subject, state.own_parsed, machine), goal="fit", context=context)

        def work(cancel: Cancel) -> tuple[Answer, bool]:
            """With whether to write it: flags that page are written only where no placement would fit."""
            best = answer(self.planner, request, cancel)
            is_blocked = best.verdict.fits is False and best.case.runtime.correction(best.case.problem, best, cancel)
            return best, best.verdict.runs is not False and not is_blocked

        def found(outcome: tuple[Answer, bool]) -> None:
            best, is_written = outcome
            if is_written:  # otherwise its note names the flag that is in the way, and the best trade drops it
                self._flags.apply(best.flags, for_purpose=context is None)
            unchanged = self.state.flags_text == state.flags_text
            already = self.tr("These flags are already the best.") if is_written else best.verdict.sentence
            self.update(fitting=False, notice=joined(best.notes or [already] * unchanged))

        self.update(fitting=True)
        self.tasks.start("fit", work, found, lambda error: self.update(fitting=False, notice=str(error)))

    def again(self) -> None:
        """After a change that the state does not show, such as in what a worker lends."""
        self._plan(self.state)

    def cancel_fit(self) -> None:
        self.tasks.cancel("fit")
        self.update(fitting=False)

    def _plan(self, state: State) -> None:
        """A change of memory alone is planned quietly: nothing dims, and Copy stays on."""
        subject, machine, parsed = state.subject, state.steady, state.parsed
        is_new_question, self._asked = self._asked != _question(state), _question(state)
        self.tasks.cancel("plan", "second opinion", *(["fit"] if is_new_question else []))
        fitting = self.tasks.running("fit")
        if subject is None or machine is None or subject.why_no_estimate:
            self.update(planned=None, planning=False, plan_error=None, fitting=fitting)
            return
        has_last_good = state.planned is not None and state.planned.case.subject is subject
        if parsed.errors and has_last_good and is_new_question:
            self.update(planning=False, plan_error=None, fitting=fitting)
            return
        if machine.visible != parsed.visible_devices and not state.machine_error:  # its reading is on the way
            self.update(planning=True, fitting=fitting)
            return
        if parsed.errors and has_last_good and state.planned:  # memory moved meanwhile: go on with the last good flags
            parsed = replace(parsed, flags=state.planned.case.flags, visible_devices=state.planned.case.visible_devices)
        is_new_machine = state.planned is None or not same_devices(state.machine or machine, machine)

        def failed(error: PlannerError) -> None:
            self.update(planned=self.state.planned if has_last_good else None, planning=False, plan_error=error)

        self.update(planning=state.planning or is_new_question or is_new_machine, fitting=fitting)
        request = replace(state.request(subject, parsed, machine), offload="auto", every_mode=True)
        self.tasks.start("plan", lambda cancel: answer(self.planner, request, cancel), self._planned, failed)

    def _planned(self, planned: Answer) -> None:
        self.update(planned=planned, planning=False, plan_error=None, second_opinions={})
        self.tasks.start(
            "second opinion",
            lambda cancel: second_opinions(self.planner, planned, cancel),
            lambda estimates: self.update(second_opinions=estimates),
        )


def _question(state: State) -> object:
    settings, parsed = state.settings, state.parsed
    programs = settings.engine, settings.gguf_parser, settings.llama_server, settings.shell
    return (
        state.subject,
        parsed.flags,
        parsed.visible_devices,
        parsed.credentials,
        bool(parsed.errors),
        state.build,
        settings.margin,
        state.wish,
        programs,
    )


def _on_disk(state: State) -> tuple[bool, int]:
    """Once the model or its draft is downloaded, the command names its file."""
    return state.variant is not None and variant_key(state.variant) in state.downloaded, state.companion_bytes
