"""Whether llama-server loads a problem's files, and the flags that steer a plan round its aborts."""

from collections.abc import Iterator
from itertools import pairwise

from gguf_planner.core.frozen import replace
from gguf_planner.core.message import Message, joined
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.context.aborts import BAD_SPLIT, LARGE_ACTIVATION, MOST_BACKENDS, of_draft
from gguf_planner.runtimes.llama_cpp.context.resolve import DEFAULT_UBATCH
from gguf_planner.runtimes.llama_cpp.fit.explicit import gpus_in_use, splits_layers, types_layers, types_split
from gguf_planner.runtimes.llama_cpp.loader.faults import fault_of, sentence_of
from gguf_planner.runtimes.llama_cpp.loader.overrides import overridden
from gguf_planner.runtimes.llama_cpp.serving import reads_whole_inputs
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.verdict import judge

_SMALLEST_UBATCH = 32


def prepared(problem: Problem) -> Problem:
    model_set = replace(problem.model_set, model=overridden(problem.model_set.model, problem.flags))
    return replace(problem, model_set=model_set, flags=_with_few_enough_gpus(problem))


def _with_few_enough_gpus(problem: Problem) -> Flags:
    flags, machine = problem.flags, problem.machine
    gpus = gpus_in_use(flags, machine)
    is_chosen = problem.verbatim or args.DEVICES in flags or types_split(flags)
    if len(gpus) < MOST_BACKENDS or is_chosen or not splits_layers(flags):
        return flags
    roomiest = sorted(gpus, key=lambda gpu: -(machine.gpus[gpu].free or 0))[: MOST_BACKENDS - 1]
    return flags.set(args.DEVICES, tuple(machine.device_names[gpu] for gpu in sorted(roomiest)))


def with_file_faults(problem: Problem, estimate: Estimate) -> Estimate:
    model_set, build = problem.model_set, problem.build
    if fault := fault_of(overridden(model_set.model, problem.flags), build):
        if not fault.ollama_loads and args.OVERRIDE_KV in problem.flags:
            fault = fault._replace(way_out=joined((Message("Check --override-kv first."), fault.way_out)))
        return replace(estimate, refusal=sentence_of(fault, build))
    for model, which in (
        (model_set.draft, Message("The draft model is the obstacle.")),
        (model_set.projector, Message("The projector is the obstacle.")),
    ):
        if model and (fault := fault_of(model, build, runs_alone=False)):
            return replace(estimate, refusal=joined((which, sentence_of(fault, build))))
    return estimate


def steered(problem: Problem, flags: Flags, plan: Plan) -> Plan:
    """The nearest plan that loads, by changing only what was not typed."""
    if plan.estimate.refusal in (BAD_SPLIT, of_draft(BAD_SPLIT)):
        ways = _other_splits(problem, flags, plan.estimate)
    elif plan.estimate.refusal in (LARGE_ACTIVATION, of_draft(LARGE_ACTIVATION)):
        ways = iter([_smaller_batches(problem, flags)])
    else:
        return plan
    found = []
    for way in ways:
        for tried in way:
            if not (estimate := problem.estimate(tried)).refusal:
                found.append((judge(estimate, problem.machine, problem.margin), tried))
                break
        if found and found[-1][0].comfortable:
            break
    return problem.plan(min(found, key=lambda pair: pair[0].badness)[1]) if found else plan


def _other_splits(problem: Problem, flags: Flags, estimate: Estimate) -> Iterator[Iterator[Flags]]:
    """Each way moves one boundary, further and further."""
    gpus = gpus_in_use(flags, problem.machine)
    counts = [sum(layer.device == gpu for layer in estimate.layers) for gpu in gpus]

    def moving(giver: int, taker: int) -> Iterator[Flags]:
        for moved in range(1, counts[giver] + 1):
            shares = [count + moved * ((at == taker) - (at == giver)) for at, count in enumerate(counts)]
            yield flags.set(args.TENSOR_SPLIT, tuple(map(float, shares)))

    if not types_split(problem.flags):
        for before, after in reversed(list(pairwise(range(len(gpus))))):
            yield moving(after, before)
            yield moving(before, after)
    if not types_layers(problem.flags):
        yield (flags.set(args.GPU_LAYERS, count) for count in reversed(range(sum(counts))))


def _smaller_batches(problem: Problem, flags: Flags) -> Iterator[Flags]:
    if args.UBATCH in problem.flags or reads_whole_inputs(problem.model_set.model, flags, problem.build):
        return
    ubatch = flags.get(args.UBATCH, DEFAULT_UBATCH)
    while (ubatch := ubatch // 2) >= _SMALLEST_UBATCH:
        yield flags.set(args.UBATCH, ubatch)
