"""What Ollama and LM Studio share. Their plans are in llama-server's flags, but only those that they can express."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message, first_few
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Entry, Flags
from gguf_planner.flags.render import as_text
from gguf_planner.flags.shells import Shell
from gguf_planner.ggml import builds
from gguf_planner.ggml.change import Assumed
from gguf_planner.runtimes.base import ContextWish, Control, Problem
from gguf_planner.runtimes.commands import Target
from gguf_planner.runtimes.grid import Quant, RowMaker
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, types_layers
from gguf_planner.runtimes.llama_cpp.runtime import LlamaCpp
from gguf_planner.runtimes.plan import Crowd, Mode, Plan, Speed, Trade, Usable
from gguf_planner.runtimes.wrapper.program import LLAMA_CPP, Program

MTP = ("draft-mtp",)
_IMPLIED = (args.RUNTIME, args.EMBEDDINGS, args.FIT, args.MMPROJ_AUTO)


class Wrapper(Program):
    program = LlamaCpp.program
    kinds = ("model",)
    features = frozenset({"context", "gpu-layers", "grid", "speed"})
    length_flags = (args.CONTEXT,)
    loads_projector = True
    cache_types: ClassVar[tuple[str, ...]]
    """Besides f16."""

    def refusal(self, problem: Problem) -> str | None:
        from gguf_planner.runtimes.wrapper.engine import refusal

        return refusal(problem)

    def remarks(self, problem: Problem) -> tuple[str, ...]:
        """Where it does otherwise than was asked."""
        return ()

    def claims(self, model: Model, flags: Flags) -> bool:
        return False

    def own_flags(self, typed: Flags) -> Flags:
        flags = self.expressed(typed.merged())
        if flags[args.SPEC_TYPE] != MTP or typed.only(args.DRAFT_MODEL, args.DRAFT_HF_REPO).entries:
            flags = flags.without(args.SPEC_TYPE, args.DRAFT_MAX)
        return Flags((Entry(flag=args.RUNTIME, value=self.name), *flags.entries))

    def left_out(self, typed: Flags) -> tuple[str, ...]:
        own = self.own_flags(typed)
        lost = typed.merged().without_role("model").without(*_IMPLIED, *own)
        names = [entry.spelling or entry.flag.name for entry in lost.entries]
        names += ["--no-mmproj"] * (typed[args.MMPROJ_AUTO] is False) + ["--fit off"] * (typed[args.FIT] is False)
        if not names:
            return ()
        shown = first_few(list(dict.fromkeys(names)), 12)
        return (Message("Left out, since {program} has no such setting: {flags}.", program=self.title, flags=shown),)

    def prepared(self, problem: Problem) -> Problem:
        """It brings its own llama.cpp, and keeps that up to date."""
        machine = replace(problem.machine, server_sees_gpus=True)
        return replace(problem, machine=machine, build=Assumed(builds.NEWEST))

    def estimate(self, problem: Problem, flags: Flags) -> Estimate:
        from gguf_planner.runtimes.wrapper import engine

        return engine.estimate(self, problem, self._settled(problem, flags))

    def explicit(self, problem: Problem, flags: Flags, estimate: Estimate) -> Flags:
        return self._settled(problem, flags)

    def _settled(self, problem: Problem, flags: Flags) -> Flags:
        is_idle = args.SPEC_TYPE in flags and not self._has_mtp(problem)
        return self.settled(problem, flags.without(args.SPEC_TYPE, args.DRAFT_MAX) if is_idle else flags)

    def _has_mtp(self, problem: Problem) -> bool:
        return any(".nextn." in name for name in self.loaded(problem.model_set).model.tensors)

    def typed_mode(self, problem: Problem) -> Mode:
        flags = problem.flags
        if flags[args.GPU_LAYERS] == 0 or not gpus_in_use(flags, problem.machine):
            return "cpu"
        is_moved = flags[args.N_CPU_MOE] or flags[args.CPU_MOE] or flags[args.KV_OFFLOAD] is False
        return "partial" if is_moved or layer_count(problem, flags) < most_layers(problem) else "full"

    def is_placed(self, problem: Problem) -> bool:
        return types_layers(problem.flags) or Wrapper.typed_mode(self, problem) != "full"

    def plan(self, problem: Problem, mode: Mode | None = None, cancel: Cancel = NEVER) -> Plan:
        from gguf_planner.runtimes.wrapper.search import plan_mode

        return self._remarked(problem, plan_mode(self, problem, mode, cancel))

    def fit(self, problem: Problem, context: ContextWish = None, cancel: Cancel = NEVER) -> Plan:
        from gguf_planner.runtimes.wrapper.search import fit

        return self._remarked(problem, fit(self, problem, context, cancel))

    def _remarked(self, problem: Problem, plan: Plan) -> Plan:
        is_dropped = args.SPEC_TYPE in problem.flags and args.SPEC_TYPE not in plan.flags
        undrafted = [Message("Drafting is left out: no MTP layers were found in this file.")] * is_dropped
        return replace(plan, notes=(*plan.notes, *self.remarks(problem), *undrafted))

    def controls(self, model: Model | None, machine: Machine | None) -> Sequence[Control]:
        from gguf_planner.runtimes.llama_cpp.quality.cache import harmless_caches

        cache, layers = LLAMA_CPP.controls(model, machine)
        return cache._replace(choices=[(name, name) for name in harmless_caches(model, self.cache_types)]), layers

    def flags_text(self, flags: Flags, build: int) -> str:
        return as_text(flags)

    def accepted(self, flags: Flags, build: int) -> Flags:
        return LLAMA_CPP.accepted(flags, build)

    def command(self, problem: Problem, plan: Plan, target: Target, shell: Shell) -> str:
        return self.steps(problem, plan, target, shell)[-1].text

    def speed(self, problem: Problem, plan: Plan) -> Speed | None:
        from gguf_planner.runtimes.wrapper.engine import as_served

        return LLAMA_CPP.speed(*as_served(self, problem, plan))

    def usable(self, problem: Problem, plan: Plan) -> Usable:
        from gguf_planner.runtimes.wrapper.engine import as_served

        served, its_plan = as_served(self, problem, plan)
        users = min(problem.users or 1, plan.flags.get(args.PARALLEL, 1))
        return LLAMA_CPP.usable(replace(served, users=users), its_plan)

    def quality(self, problem: Problem, flags: Flags, quant: Quant | None = None) -> Quality | None:
        return LLAMA_CPP.quality(replace(problem, model_set=self.loaded(problem.model_set)), flags, quant)

    def quant_quality(self, quant: Quant, name: str, sibling: Model | None = None) -> Quality | None:
        return LLAMA_CPP.quant_quality(quant, name, sibling)

    def most_users(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Crowd | None:
        from gguf_planner.runtimes.wrapper.advice import most_users

        return most_users(self, problem, plan, cancel)

    def correction(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Trade | None:
        from gguf_planner.runtimes.wrapper.advice import unasked

        return next(unasked(self, problem, plan, cancel), None)

    def trades(
        self, problem: Problem, plan: Plan, quants: Sequence[Quant] = (), cancel: Cancel = NEVER
    ) -> tuple[Trade, ...]:
        from gguf_planner.runtimes.wrapper.advice import trades

        return trades(self, problem, plan, quants, cancel)

    def grid(self, problem: Problem, contexts: Sequence[int] | None = None) -> RowMaker:
        from gguf_planner.runtimes.wrapper.advice import Grid

        return Grid(self, problem, contexts)

    def without_implied(self, problem: Problem, flags: Flags) -> Flags:
        """Its defaults need no typing, and may not suit the next model."""
        if flags[args.RUNTIME] != self.name:
            return flags
        untyped: tuple[Flag[Any], ...] = tuple(flag for flag in flags if flag not in problem.flags)
        for group in ((args.BATCH, args.UBATCH), *((flag,) for flag in untyped if flag != args.CONTEXT)):
            fewer = flags.without(*(flag for flag in group if flag in untyped))
            if set(self.settled(problem, fewer).entries) == set(self.settled(problem, flags).entries):
                flags = fewer
        return flags.without(args.RUNTIME)


def most_layers(problem: Problem) -> int:
    """The output layer counts as one."""
    return (problem.model_set.model.layers or 0) + 1


def layer_count(problem: Problem, flags: Flags) -> int:
    count = flags.get(args.GPU_LAYERS, args.ALL_LAYERS)
    return most_layers(problem) if count < 0 else min(count, most_layers(problem))
