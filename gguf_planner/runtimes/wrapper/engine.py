"""The llama-server inside the program, as a problem for llama.cpp's engine."""

from dataclasses import replace
from functools import lru_cache

from gguf_planner.core.frozen import frozen
from gguf_planner.core.message import Message
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args, engine, growth
from gguf_planner.runtimes.llama_cpp.args.meaning import RAM_LIMITS
from gguf_planner.runtimes.llama_cpp.fit.bounds import within_ram
from gguf_planner.runtimes.llama_cpp.fit.tuning.sketch import sketch_of
from gguf_planner.runtimes.llama_cpp.loader.faults import fault_of
from gguf_planner.runtimes.llama_cpp.runtime import LlamaCpp
from gguf_planner.runtimes.llama_cpp.serving import served
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.wrapper.program import Program


class _Inside(LlamaCpp):
    """Which files load is for the program to say."""

    def estimate(self, problem: Problem, flags: Flags) -> Estimate:
        return engine.estimate(problem.model_set, served(problem, flags), problem.machine, problem.build)

    def outline(self, problem: Problem, flags: Flags) -> Estimate:
        return engine.outline(problem.model_set, served(problem, flags), problem.machine, problem.build)


_INSIDE = _Inside()


@frozen
class Quick(Problem):
    """For searches: its buffers are sampled, and no graph is built for each placement."""


def quick(problem: Problem) -> Quick:
    return Quick(**vars(problem))


def inside(program: Program, problem: Problem) -> Problem:
    models = program.loaded(problem.model_set)
    own = replace(Problem(**vars(problem)), runtime=_INSIDE, model_set=models, verbatim=False)
    return sketch_of(own) if isinstance(problem, Quick) else own


def estimate(program: Program, problem: Problem, settled: Flags) -> Estimate:
    found = inside(program, problem).estimate(launched(program, problem, settled))
    found = replace(found, moved="experts" if problem.model_set.model.integer("expert_count") else None)
    if found.confidence == "measured":  # against llama-server, but not inside these programs
        found = replace(found, confidence="derived")
    return replace(found, refusal=program.refusal(problem) or found.refusal)


def launched(program: Program, problem: Problem, settled: Flags) -> Flags:
    placed = _launched(program, problem.with_flags(Flags()), settled.without(*RAM_LIMITS, args.RUNTIME))
    return Flags(placed.entries + settled.only(*RAM_LIMITS).entries)


@lru_cache(maxsize=16)
def _launched(program: Program, problem: Problem, settled: Flags) -> Flags:
    """It may mean running --fit, and the speed asks again."""
    return program.launched(problem, settled)


def as_served(program: Program, problem: Problem, plan: Plan) -> tuple[Problem, Plan]:
    server = inside(program, problem)
    return server, replace(plan, flags=served(server, launched(program, problem, plan.flags)))


def bounded(program: Program, problem: Problem, flags: Flags, found: Estimate) -> tuple[Flags, Estimate]:
    """With llama.cpp's limits on the prompt cache and the checkpoints, where the RAM needs them."""
    limits, _ = within_ram(inside(program, problem), launched(program, problem, flags), found)
    flags = Flags(flags.entries + limits.only(*RAM_LIMITS).without(*flags).entries)
    return flags, growth.with_growth(found, flags, problem.machine.host.total, problem.build)


def refusal(problem: Problem, *, translates: bool = False) -> str | None:
    models, program = problem.model_set, problem.runtime.title
    for model in filter(None, (models.model, models.projector)):
        fault = fault_of(model, problem.build, runs_alone=model is models.model)
        if fault and not (translates and fault.ollama_loads):
            sentence = Message("{program} cannot load this file: {reason}.", program=program, reason=fault.reason)
            return Message("{problem} Ollama can load it.", problem=sentence) if fault.ollama_loads else sentence
    return None
