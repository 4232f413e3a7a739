"""The best flags: the shortest turn that leaves the margin free, with all that was typed kept."""

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message
from gguf_planner.runtimes.base import ContextWish, Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.blockers import adds_to_paging, blocker_of, keeps_from_paging
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use
from gguf_planner.runtimes.llama_cpp.fit.longest import longest_cached
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE
from gguf_planner.runtimes.llama_cpp.fit.tuning.quickest import quickest
from gguf_planner.runtimes.llama_cpp.fit.wishes import wished, with_context
from gguf_planner.runtimes.plan import Plan


def fit(problem: Problem, context: ContextWish = None, cancel: Cancel = NEVER) -> Plan:
    """`context` outranks a typed -c. `max` is the longest whose whole cache stays on the GPUs."""
    problem = wished(problem)
    if context == "max":
        return _fit_longest(problem, cancel)
    if context is not None:
        if context < 0:
            message = Message("A context of {context} tokens is not possible.", context=context)
            raise UsageError("bad-context", message, Message("Give a count, or max."))
        problem = with_context(problem, context)
    return _explained(problem, quickest(problem, cancel), cancel)


def _fit_longest(problem: Problem, cancel: Cancel) -> Plan:
    if plan := longest_cached(problem, cancel):
        return _explained(problem, plan, cancel)
    plan = _explained(problem, quickest(problem, cancel), cancel)
    has_gpus = gpus_in_use(problem.flags, problem.machine)
    where = Message("wholly on the GPUs") if has_gpus else Message("in RAM with the margin free")
    note = Message(
        "No context lets this model stay {where}, so this is the best plan for {context:,} tokens.",
        where=where,
        context=plan.estimate.context,
    )
    return replace(plan, notes=(note, *plan.notes))


def _explained(problem: Problem, plan: Plan, cancel: Cancel) -> Plan:
    if not problem.explains:
        return replace(plan, notes=tuple(_notes(problem, plan)))
    blocker = blocker_of(problem, cancel) if plan.verdict.fits is False else None
    in_the_way = [Message("{flags} is in the way: without it the model fits.", flags=blocker.text)] if blocker else []
    if not blocker and plan.verdict.runs is False and (text := keeps_from_paging(problem, cancel)):
        in_the_way = [Message("{flags} is in the way: without it the model runs, slowly, from disk.", flags=text)]
    elif not blocker and plan.verdict.paged and (text := adds_to_paging(problem, plan, cancel)):
        in_the_way = [Message("{flags} is in the way: without it less is read from disk.", flags=text)]
    return replace(plan, notes=(*in_the_way, *_notes(problem, plan)))


def _notes(problem: Problem, plan: Plan) -> list[str]:
    machine = problem.machine
    idle = [gpu for gpu in gpus_in_use(problem.flags, machine) if not plan.estimate.devices[gpu].weights]
    notes: list[str] = [
        Message(
            "{gpu} ({device}) holds no layers: a whole turn is as quick without it.",
            gpu=machine.gpus[gpu].name,
            device=machine.device_names[gpu],
        )
        for gpu in idle
        if plan.verdict.fits is not False and problem.flags[args.GPU_LAYERS] != 0
    ]
    if any(pattern == NO_PIPELINE for pattern, _ in plan.flags.get(args.OVERRIDE_TENSOR, ())):
        notes.append(
            Message(
                "-ot {pattern}=CPU moves no tensor. It turns pipeline parallelism off, whose larger compute "
                "buffers would push layers into RAM.",
                pattern=NO_PIPELINE,
            )
        )
    if plan.flags[args.PARALLEL] == 1 and args.PARALLEL not in problem.flags:
        notes.append(Message("-np 1 leaves more room for the model, and serves one request at a time."))
    return notes
