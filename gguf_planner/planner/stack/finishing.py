"""Once every model is placed: its port, and its part of the spare RAM for saved prompts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.planner.stack.process import Placed, beside, without
from gguf_planner.planner.stack.sets import Names
from gguf_planner.planner.stack.totals import judged
from gguf_planner.runtimes.llama_cpp.args.meaning import unbounded
from gguf_planner.runtimes.llama_cpp.server.access import PORT
from gguf_planner.runtimes.llama_cpp.server.launching import USUAL_PORTS
from gguf_planner.runtimes.verdict import margin_for


def finished(models: Sequence[Placed], sets: Sequence[Names], machine: Machine, cancel: Cancel) -> list[Placed]:
    """The last chooses first, from the smallest part, so that what it does not need goes to those before it."""
    done = {model.name: model for model in models}
    weights = {model.name: _weight(model, rank) for rank, model in enumerate(models, 1)}
    ports = dict(zip(done, _ports(models), strict=True))
    for model in reversed(models):
        own = [names for names in sets if model.name in names] or [(model.name,)]
        part = min(_part(model, [done[name] for name in names], weights, machine) for names in own)
        done[model.name] = _with_ram(model, part, ports[model.name], machine, cancel)
        del weights[model.name]
    return [_among(model, [done[name] for name in _first_set(model, sets)], machine) for model in done.values()]


def _weight(model: Placed, rank: int) -> float:
    """What writes no text has no conversation to come back to."""
    return 1 / rank if model.answer.case.problem.purpose.turn.generated else 0


def _part(model: Placed, loaded: Sequence[Placed], weights: dict[str, float], machine: Machine) -> float:
    spare = judged(loaded, machine)[-1].spare
    if spare is None:
        return float("inf")
    claimed = sum(weights.get(each.name, 0) for each in loaded)
    return max(0, spare - model.process.case.margin) * weights[model.name] / (claimed or 1)


def _with_ram(model: Placed, part: float, port: int, machine: Machine, cancel: Cancel) -> Placed:
    """The runtime sets its limits by the RAM that it is shown, so it is shown its own part."""
    process, earlier = model.process, model.answer
    flags = unbounded(earlier.flags, process.case.flags).set(PORT, port)
    spare = judged([model], machine)[-1].spare or 0
    kept = part + margin_for(earlier.estimate, process.case.margin)
    room = without(machine, (*[0] * len(machine.gpus), int(max(0, spare - kept))))
    placed = process.answered(flags, room, model.seen, "as-typed", cancel)
    notes = (*earlier.notes, *placed.answer.notes, *_port_notes(model, port), *_context_notes(placed))
    return replace(placed, answer=replace(placed.answer, notes=tuple(dict.fromkeys(notes))))


def _first_set(model: Placed, sets: Sequence[Names]) -> Iterator[str]:
    return (name for name in next((each for each in sets if model.name in each), ()) if name != model.name)


def _among(model: Placed, others: Sequence[Placed], machine: Machine) -> Placed:
    """Judged on what the others leave it."""
    room, answer = beside(machine, others), model.answer
    seen = replace(answer.case.machine, gpus=tuple(room.gpus[gpu] for gpu in model.seen), host=room.host)
    return replace(model, answer=replace(answer, case=replace(answer.case, machine=seen)).judged(answer.estimate))


def _ports(models: Sequence[Placed]) -> Iterator[int]:
    """A typed one stays with the first model that has it."""
    typed = [model.process.case.flags[PORT] for model in models]
    unused = (port for port in count(USUAL_PORTS[0]) if port not in typed)
    return (port if port and port not in typed[:index] else next(unused) for index, port in enumerate(typed))


def _port_notes(model: Placed, port: int) -> Iterator[str]:
    if (typed := model.process.case.flags[PORT]) and typed != port:
        yield Message("An earlier model has port {typed}, so this one gets {port}.", typed=typed, port=port)


def _context_notes(model: Placed) -> Iterator[str]:
    for gpu, name in zip(model.seen, model.answer.case.machine.device_names, strict=True):
        if gpu not in model.used and model.peaks[gpu] and model.process.has_environment:
            yield Message(
                "It sees {device} without using it, so a CUDA context is counted there. "
                "CUDA_VISIBLE_DEVICES in place of flags that name GPUs would spare it.",
                device=name,
            )
