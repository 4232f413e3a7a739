"""A model as a process: the GPUs that it sees, and its plan in the memory that the others leave."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.frozen import frozen_identity
from gguf_planner.core.machine import Device, Machine
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import DeviceUse
from gguf_planner.flags.flag import Flag
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml.backends.driver import of_driver
from gguf_planner.planner.plan.answering import solve
from gguf_planner.planner.plan.case import Answer, Case
from gguf_planner.planner.planner import Planner
from gguf_planner.planner.stack.member import Member
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import RAM_LIMITS, Deferred
from gguf_planner.runtimes.verdict import needed_on

Sizes = tuple[int, ...]
"""Bytes on each of the stack's devices. The host is last."""
Gpus = tuple[int, ...]
"""Indexes into the stack's GPUs."""
Way = Literal["as-typed", "quickest", "explained", "least-in-ram"]
"""`explained` is the quickest, with the reason if that does not fit."""
NO_FLAGS = Flags()
_NAMING: tuple[Flag[Any], ...] = (args.DEVICES, args.DRAFT_DEVICES, args.MMPROJ_DEVICE, args.RPC, args.TENSOR_SPLIT)
_NO_CARD = "-1"  # Windows takes an empty variable for an unset one
_RAM_FOR_A_PINNED_BYTE = {"windows": 2.0}


@frozen_identity
class Process:
    planner: Planner
    member: Member
    case: Case
    machine: Machine
    """The stack's."""
    gpus: Gpus
    """Those of `case.machine`, in its order."""
    has_environment: bool
    """Variables of its own, which a router's children lack."""
    allowed: Gpus | None = None
    """Those that its typed CUDA_VISIBLE_DEVICES named, where -dev must say so instead."""

    def without_variable(self) -> "Process":
        """It sees every card, and uses the same ones. Flags that number GPUs would change their meaning."""
        if self.case.visible_devices is None or self.is_tied:
            return self
        gpus = tuple(index for index, gpu in enumerate(self.machine.gpus) if gpu.kind != "rpc")
        machine = replace(self.case.machine, gpus=tuple(self.machine.gpus[gpu] for gpu in gpus))
        case = replace(self.case, machine=machine, visible_devices=None)
        return replace(self, case=case, gpus=gpus, allowed=self.gpus)

    @cached_property
    def is_tied(self) -> bool:
        """Its flags name or number GPUs, so hiding one would change what they mean."""
        flags = self.case.flags
        overrides = (*flags.all(args.OVERRIDE_TENSOR), *flags.all(args.DRAFT_OVERRIDE_TENSOR))
        return (
            any(flags[flag] for flag in _NAMING)
            or args.MAIN_GPU in flags
            or flags.get(args.SPLIT_MODE, "layer") != "layer"
            or any(buffer != "CPU" for pairs in overrides for _, buffer in pairs)
        )

    @cached_property
    def usable(self) -> Gpus:
        """As in llama.cpp, an integrated GPU serves only where there is no discrete one."""
        if self.is_tied:
            return self.gpus
        if self.case.flags[args.DEVICES] == ():  # a projector or a draft may still take one
            return self.gpus if self.case.companions.subjects else ()
        gpus = self.gpus if self.allowed is None else self.allowed
        return tuple(gpu for gpu in gpus if not self.machine.gpus[gpu].unified) or gpus

    @cached_property
    def is_placed(self) -> bool:
        """Its flags say how much goes on the GPUs, so it cannot give way."""
        return bool(self.usable) and self.case.runtime.is_placed(self.case.problem)

    @property
    def hides(self) -> bool:
        return self.has_environment and self.machine.backend == "cuda" and not self.is_tied

    def contexts(self, seen: Iterable[int]) -> Sizes:
        """llama-server may ask each CUDA card that it sees for its free memory, which opens a context there."""
        machine, typed = self.machine, self.case.flags[args.PLATFORM_FOOTPRINT]
        opened = {gpu for gpu in seen if machine.backend == "cuda" and machine.gpus[gpu].kind == "gpu"}
        return tuple(
            (typed[1] * MIB if typed else each.overhead or of_driver("cuda", each.chip)) if index in opened else 0
            for index, each in enumerate(machine.devices)
        )

    def plan(self, room: Machine, gpus: Gpus, way: Way, cancel: Cancel, extra: Flags = NO_FLAGS) -> "Placed":
        """On those GPUs alone, and with nothing saved in RAM: what is spare there is shared out afterwards."""
        flags, seen = Flags(self.case.flags.entries + extra.entries), gpus if self.hides else self.gpus
        for limit in RAM_LIMITS:
            flags = flags if limit in flags else flags.set(limit, Deferred(0))
        if not (self.hides or self.is_tied or gpus == self.gpus or args.DEVICES in flags):
            names = tuple(self.case.machine.device_names[self.gpus.index(gpu)] for gpu in gpus)
            flags = flags.set(args.DEVICES, names)
            flags = flags.set(args.DRAFT_DEVICES, flags.get(args.DRAFT_DEVICES, names)) if self._drafts else flags
        return self.answered(flags, room, seen, way, cancel)

    def answered(self, flags: Flags, room: Machine, seen: Gpus, way: Way, cancel: Cancel) -> "Placed":
        case = self.case
        request = replace(
            case.request,
            goal="fit" if way in ("quickest", "explained") else "estimate",
            offload="partial" if way == "least-in-ram" and seen else None,
        )
        machine = replace(case.machine, gpus=tuple(room.gpus[gpu] for gpu in seen), host=room.host)
        visible = case.visible_devices if seen == self.gpus else self._visible(seen)
        asked = replace(case, request=request, flags=flags, machine=machine, visible_devices=visible)
        found = solve(self.planner, replace(asked, explains=way == "explained"), cancel)
        answer = replace(found, case=replace(asked, flags=case.flags))
        return self._with_contexts(answer, seen)

    @property
    def _drafts(self) -> bool:
        return self.case.companions.draft is not None

    def _visible(self, gpus: Gpus) -> str:
        ids = [self.machine.gpus[gpu].id for gpu in gpus]
        return ",".join(ids if all(each.startswith(("GPU-", "MIG-")) for each in ids) else map(str, gpus)) or _NO_CARD

    def _with_contexts(self, answer: Answer, seen: Gpus) -> "Placed":
        contexts, estimate = self.contexts(seen), answer.estimate
        uses = [
            use if use.total or not contexts[gpu] else DeviceUse.of(use.name, use.kind, overhead=contexts[gpu])
            for use, gpu in zip(estimate.gpus, seen, strict=True)
        ]
        used = tuple(gpu for use, gpu in zip(estimate.gpus, seen, strict=True) if use.total)
        if tuple(uses) != estimate.gpus:
            answer = answer.judged(replace(estimate, devices=(*uses, estimate.host)))
        return Placed(process=self, answer=answer, seen=seen, used=used)


@frozen_identity
class Placed:
    process: Process
    answer: Answer
    seen: Gpus
    """Those of the answer's machine."""
    used: Gpus

    @property
    def name(self) -> str:
        return self.process.member.name

    @cached_property
    def uses(self) -> tuple[DeviceUse, ...]:
        """On each of the stack's devices."""
        own = dict(zip(self.seen, self.answer.estimate.gpus, strict=True))
        gpus = enumerate(self.process.machine.gpus)
        return (*(own.get(index) or DeviceUse.of(gpu.name, gpu.kind) for index, gpu in gpus), self.answer.estimate.host)

    @cached_property
    def peaks(self) -> Sizes:
        estimate = replace(self.answer.estimate, devices=self.uses)
        return tuple(needed_on(estimate, device) for device in range(len(self.uses)))


def without(room: Machine, taken: Sizes) -> Machine:
    """What a unified GPU holds comes out of the RAM too, and only once."""
    gpus = list(zip(room.gpus, taken, strict=False))
    pooled = sum(max(0, size - gpu.carved_out) for gpu, size in gpus if gpu.unified)
    smaller = (replace(_less(gpu, size), carved_out=max(0, gpu.carved_out - size)) for gpu, size in gpus)
    return replace(room, gpus=tuple(smaller), host=_less(room.host, taken[-1] + pooled))


def beside(room: Machine, others: Sequence[Placed]) -> Machine:
    """The system's limit on pinned memory is a share of all the RAM, and holds for the processes together."""
    for other in others:
        room, use = without(room, other.peaks), other.answer.estimate.host
        pinned = (use.weights or 0) - use.mapped if other.used else 0
        total = room.host.total and max(1, room.host.total - round(pinned * _RAM_FOR_A_PINNED_BYTE.get(room.os, 1.2)))
        room = replace(room, host=replace(room.host, total=total))
    return room


def _less(device: Device, size: int) -> Device:
    return device if device.free is None or not size else replace(device, free=max(0, device.free - size))
