"""The grid and the trades, within what the program can express, and what llama.cpp itself would gain."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.message import Message, joined
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.grid import Quant, Row, contexts
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.advice import levers
from gguf_planner.runtimes.llama_cpp.advice.better_quant import better_quants
from gguf_planner.runtimes.llama_cpp.advice.dropping import in_the_way, said_without
from gguf_planner.runtimes.llama_cpp.advice.grid import cell_of
from gguf_planner.runtimes.llama_cpp.advice.levers import Lever
from gguf_planner.runtimes.llama_cpp.advice.outcome import Outcome, attempt, outcome_of
from gguf_planner.runtimes.llama_cpp.advice.quants import with_quant
from gguf_planner.runtimes.llama_cpp.advice.users import crowd_of
from gguf_planner.runtimes.llama_cpp.fit.wishes import shares, with_total_context
from gguf_planner.runtimes.plan import Crowd, Plan, Trade
from gguf_planner.runtimes.verdict import describe_placement
from gguf_planner.runtimes.wrapper import search
from gguf_planner.runtimes.wrapper.engine import as_served, quick
from gguf_planner.runtimes.wrapper.program import HOW_MUCH, LLAMA_CPP, Program

_FELT, _MUCH = 1.15, 1.3
"""Factors on a turn: to be worth a setting, and to be worth a download or another program."""


class Grid:
    def __init__(self, program: Program, problem: Problem, columns: Sequence[int] | None) -> None:
        self._program, self._problem = program, problem
        self.contexts = tuple(columns or contexts(problem.model_set.model))

    def row(self, quant: Quant, cancel: Cancel = NEVER) -> Row:
        program, problem = self._program, with_quant(self._problem, quant)
        problem = problem if quant.model else quick(problem)
        quality, model, cells = program.quality(self._problem, problem.flags, quant), problem.model_set.model, []
        for context in self.contexts:
            asked = search.with_context(program, problem, context)
            plan = search.best(program, asked, cancel)
            cells.append(replace(cell_of(*as_served(program, asked, plan), quant, context, quality), flags=plan.flags))
        return Row(
            quant=quant.name,
            bytes=quant.bytes,
            bits_per_weight=8 * model.weight_bytes / max(1, model.parameters),
            approximate=quant.model is None,
            cells=tuple(cells),
        )


def unasked(program: Program, problem: Problem, plan: Plan, cancel: Cancel) -> Iterator[Trade]:
    """Better settings for the same context and quality, and then llama.cpp."""
    if plan.estimate.refusal:
        return
    problem = _as_planned(program, problem, plan)
    now = _outcome(program, problem, plan)
    freed = problem.with_flags(problem.flags.without(*HOW_MUCH))
    best = _attempt(program, freed, cancel) if plan.flags[args.GPU_LAYERS] != 0 else None
    if best and _is_better(best, now, _FELT):
        yield best.as_trade("placement", _sentence(Message("better settings"), best, now))
    if gain := _by_llama_cpp(program, freed, best or now, cancel):
        yield gain


def trades(
    program: Program, problem: Problem, plan: Plan, quants: Sequence[Quant], cancel: Cancel
) -> tuple[Trade, ...]:
    if plan.estimate.refusal:
        return ()
    free = tuple(unasked(program, problem, plan, cancel))
    problem = _as_planned(program, problem, plan)
    correction = next((trade for trade in free if trade.kind == "placement"), None)
    dropped = in_the_way(problem.flags.only(*HOW_MUCH), plan, correction)
    problem = problem.with_flags(problem.flags.without(*dropped))
    now = _attempt(program, problem, cancel) or _outcome(program, problem, plan)
    offers = [_first_worth(program, problem, group, now, cancel) for group in _levers(problem, now, quants)]
    worthy = sorted(filter(None, offers), key=lambda trade: (trade.speed and trade.speed.turn) or 0)
    found = (*worthy, *_upward(program, problem, now, quants, cancel))
    others = (said_without(problem, trade, dropped, is_corrected=correction is not None) for trade in found)
    return tuple(sorted((*free, *others), key=lambda trade: trade.kind == "runtime"))


def most_users(program: Program, problem: Problem, plan: Plan, cancel: Cancel) -> Crowd | None:
    if plan.flags.get(args.PARALLEL, 1) < (problem.users or 1):
        return None
    each = (plan.estimate.context or 0) // shares(problem.with_flags(plan.flags))

    def serving(users: int) -> Problem:
        return replace(
            problem, users=users, flags=problem.flags.set(args.PARALLEL, users).set(args.CONTEXT, each * users)
        )

    def planned(users: int) -> Plan | None:
        with suppress(UsageError):
            found = search.cached(program, serving(users), cancel)
            return found if found and found.flags[args.PARALLEL] == users else None
        return None

    return crowd_of(planned, lambda users, fullest: _outcome(program, serving(users), fullest).speed)


def _as_planned(program: Program, problem: Problem, plan: Plan) -> Problem:
    problem = search.wished(program, problem)
    if args.PARALLEL in problem.flags:
        problem = problem.with_flags(problem.flags.set(args.PARALLEL, plan.flags.get(args.PARALLEL, 1)))
    return with_total_context(problem, plan.flags.get(args.CONTEXT, 0))


def _outcome(program: Program, problem: Problem, plan: Plan, quant: Quant | None = None) -> Outcome:
    asked = with_quant(problem, quant) if quant else problem
    quality = program.quality(problem, plan.flags, quant)
    return outcome_of(*as_served(program, asked, plan), quality, quant)._replace(plan=plan)


def _attempt(program: Program, problem: Problem, cancel: Cancel, quant: Quant | None = None) -> Outcome | None:
    rooms = [device.free for device in problem.machine.devices]
    if None not in rooms and (quant.bytes if quant else _least_held(problem)) > sum(filter(None, rooms)):
        return None
    with suppress(UsageError):
        plan = search.best(program, with_quant(problem, quant) if quant else problem, cancel)
        if plan.verdict.comfortable:
            return _outcome(program, problem, plan, quant)
    return None


def _least_held(problem: Problem) -> int:
    """Lookup tables may stay on disk."""
    return sum(tensor.bytes for name, tensor in problem.model_set.model.tensors.items() if name.startswith("blk."))


def _is_better(outcome: Outcome, now: Outcome, factor: float) -> bool:
    return now.plan.verdict.fits is False or now.turn > factor * outcome.turn


def _levers(problem: Problem, now: Outcome, quants: Sequence[Quant]) -> Iterator[Iterable[Lever]]:
    """In each group the cheapest comes first."""
    fits = now.plan.verdict.comfortable
    if fits and now.is_whole and now.pace == "pleasant":
        return
    if not (fits and now.is_whole):
        yield levers.caches(problem)
        each = problem.flags.get(args.CONTEXT, 0) // shares(problem)
        lengths = levers.round_contexts(sum(problem.purpose.turn) if fits else 0, each - 1)
        yield (levers.context_lever(problem, length) for length in reversed(lengths))
    smaller = [quant for quant in quants if quant.bytes < problem.model_set.model.file_bytes]
    yield (levers.quant_lever(quant) for quant, _ in reversed(levers.worthy_quants(problem, smaller)))


def _first_worth(
    program: Program, problem: Problem, group: Iterable[Lever], now: Outcome, cancel: Cancel
) -> Trade | None:
    cheapest_first = list(group)
    if cheapest_first[1:] and not now.plan.verdict.comfortable:
        utmost = cheapest_first[-1]
        if _attempt(program, utmost.applied(problem), cancel, utmost.quant) is None:
            return None
    for lever in cheapest_first:
        outcome = _attempt(program, lever.applied(problem), cancel, lever.quant)
        if outcome and _is_better(outcome, now, _MUCH if lever.quant else _FELT):
            return outcome.as_trade(lever.kind, _sentence(lever.change, outcome, now))
    return None


def _upward(
    program: Program, problem: Problem, now: Outcome, quants: Sequence[Quant], cancel: Cancel
) -> Iterator[Trade]:
    if now.plan.verdict.comfortable and not (now.quality and now.quality.warning):
        yield from better_quants(problem, now, quants, lambda asked, quant: _attempt(program, asked, cancel, quant))
    yield from _longer(program, problem, now, cancel)


def _longer(program: Program, problem: Problem, now: Outcome, cancel: Cancel) -> Iterator[Trade]:
    """Their default contexts are short."""
    each = problem.flags.get(args.CONTEXT, 0) // shares(problem)
    longer = [length for length in contexts(problem.model_set.model) if length > each] if now.is_whole else []
    is_cut = sum(problem.purpose.turn) > each
    for length in reversed(longer):
        lever = levers.context_lever(problem, length)
        outcome = _attempt(program, lever.applied(problem), cancel)
        if outcome and outcome.is_whole and (is_cut or outcome.turn <= _FELT * now.turn):
            yield outcome.as_trade("context", _fits(lever.change, outcome), upward=True)
            return


def _by_llama_cpp(program: Program, problem: Problem, now: Outcome, cancel: Cancel) -> Trade | None:
    users, slots = problem.users or 1, now.plan.flags.get(args.PARALLEL, 1)
    if now.is_whole and now.plan.verdict.comfortable and users <= slots and not problem.machine.gpus[1:]:
        return None
    flags = problem.flags.only(args.CONTEXT, args.PARALLEL, args.KV_UNIFIED, args.CACHE_TYPE_K, args.CACHE_TYPE_V)
    flags = flags.set(args.RUNTIME, LLAMA_CPP.name)
    if users > slots:
        flags = flags.set(args.PARALLEL, users).set(args.CONTEXT, flags.get(args.CONTEXT, 0) * users)
    if path := problem.flags[args.MMPROJ]:
        flags = flags.set(args.MMPROJ, path)
    theirs = attempt(LLAMA_CPP.prepared(replace(problem, runtime=LLAMA_CPP, flags=flags)), cancel)
    if theirs is None or not _is_better(theirs, now, _MUCH):
        return None
    if now.plan.verdict.fits is False:
        return theirs.as_trade("runtime", _fits(Message("llama.cpp itself"), theirs))
    sentence = Message(
        "With llama.cpp itself a turn is {factor:.1f} times as quick as with {program}.",
        factor=now.turn / theirs.turn,
        program=program.title,
    )
    return theirs.as_trade("runtime", sentence)


def _fits(change: str, outcome: Outcome) -> str:
    where = describe_placement(outcome.plan.estimate)
    if outcome.plan.verdict.fits and (outcome.quant is None or outcome.quant.model):
        return Message("With {change} it fits {where}.", change=change, where=where)
    return Message("With {change} it probably fits {where}.", change=change, where=where)


def _sentence(change: str, outcome: Outcome, now: Outcome) -> str:
    if not (now.plan.verdict.fits is not False and now.speed and outcome.speed):
        return _fits(change, outcome)
    quicker = Message("A turn is {factor:.1f} times as quick.", factor=now.turn / outcome.turn)
    return joined((_fits(change, outcome), quicker))
