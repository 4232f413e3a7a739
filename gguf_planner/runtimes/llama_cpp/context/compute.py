"""src/llama-context.cpp - The compute buffers: build a micro-batch's graph, and replay ggml's scheduler and allocator
on it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import repeat
from typing import cast
from weakref import WeakKeyDictionary

from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Tensor
from gguf_planner.core.usage import Part
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import TRAITS, kernels_for
from gguf_planner.ggml.calls import Call
from gguf_planner.ggml.fold import Fold
from gguf_planner.ggml.kernels import HOST
from gguf_planner.ggml.replay import Replay, WeightSizes, forget_outcomes
from gguf_planner.ggml.sched import Scheduler
from gguf_planner.ggml.segments import Borrowing, Unfoldable
from gguf_planner.runtimes.llama_cpp.context import pool, regrowth
from gguf_planner.runtimes.llama_cpp.context.cparams import CParams
from gguf_planner.runtimes.llama_cpp.context.folding import fold_of
from gguf_planner.runtimes.llama_cpp.context.traces import Replayed, forget_traces, replay_of
from gguf_planner.runtimes.llama_cpp.graph.plain import plain_params
from gguf_planner.runtimes.llama_cpp.graph.text import DevLayer, GraphParams
from gguf_planner.runtimes.llama_cpp.loader.inventory import Inventory
from gguf_planner.runtimes.llama_cpp.loader.misshapen import HEADER_FAULTS, log_stand_in
from gguf_planner.runtimes.llama_cpp.loader.placement import Placement, backend_of, shared_tensors

KEPT_REPLAYS = 128
SCRATCH_POOL = Message("Scratch pool")
REGROWTH = Message("Compute buffer's regrowth")


@frozen
class Compute:
    devices: tuple[int, ...]
    guessed: bool
    """The tensors fit no block, so a plain transformer of the same size stood in."""
    pools: tuple[int, ...] = ()
    """The backend's scratch pool on each GPU, at its largest."""
    regrowth: tuple[int, ...] = ()
    """What each GPU's buffer may add in use."""

    def growth(self, device: int) -> tuple[Part, ...]:
        named = ((SCRATCH_POOL, self.pools), (REGROWTH, self.regrowth))
        return tuple(Part(name=name, compute=sizes[device]) for name, sizes in named if sizes and sizes[device])


Sizes = tuple[tuple[int, ...], tuple[int, ...]]
"""The buffers at load, and their regrowth."""


def compute(
    inventory: Inventory, placement: Placement, cparams: CParams, machine: Machine, *, folded: bool = True
) -> Compute:
    params, scheduler = graph_params(inventory, placement, cparams, machine), scheduler_for(placement, cparams, machine)
    replay, calls, _, guessed = replay_for(params, scheduler, folded)
    known = cast(WeakKeyDictionary[Replay, Sizes], inventory.derived.setdefault(Replay, WeakKeyDictionary()))
    sizes = known.get(replay)
    if sizes is None:
        sizes = known[replay] = _sizes(replay, _weight_sizes(inventory), params, scheduler, folded)
    pools = _pools(calls, inventory, placement, cparams, machine) if calls else ()
    return Compute(devices=sizes[0], guessed=guessed, pools=pools, regrowth=sizes[1])


def _sizes(replay: Replay, weight_sizes: WeightSizes, params: GraphParams, scheduler: Scheduler, folded: bool) -> Sizes:
    def replayed(cparams: CParams) -> Replayed:
        return replay_for(replace(params, cparams=cparams), scheduler, folded)

    if regrowth.replans(params, scheduler):
        reserved = [replay.fill(replay.steps(device, weight_sizes)) for device in range(params.host + 1)]
        sizes = tuple(fill.size for fill in reserved)
        added = regrowth.regrowth(params, scheduler, reserved[:-1], replayed, weight_sizes)
    else:
        sizes, added = replay.run(weight_sizes), ()
    for cparams in _later_reserves(params):
        sizes = tuple(map(max, sizes, replayed(cparams).replay.run(weight_sizes)))
    return sizes, added


def _later_reserves(params: GraphParams) -> Iterator[CParams]:
    """After a prompt's graph, a load reserves for others, as a dry run does not. Only these can be larger."""
    cparams = params.cparams
    if not params.pins or params.row.encoder:
        return
    if params.row.reserves_one_sequence and cparams.slots > 1 and cparams.build >= builds.ONE_SEQUENCE_RESERVE:
        yield replace(cparams, slots=1, streams=1)
    attends_in_ram = any(layer.device == params.host for layer in params.dev_layers) and params.host
    if attends_in_ram and not cparams.flash_attention:  # a token's scores stay on the host
        yield replace(cparams, tokens=cparams.slots, outputs=cparams.slots)


def _weight_sizes(inventory: Inventory) -> WeightSizes:
    """Kept with the inventory, so it must not refer to that."""
    if WeightSizes in inventory.derived:
        return cast(WeightSizes, inventory.derived[WeightSizes])
    layers, shared, runs = inventory.layers, shared_tensors(inventory), inventory.hparams.runs

    def size_of(tensors: Mapping[str, Tensor], role: str) -> int:
        return tensors[role].bytes if role in tensors else max((each.bytes for each in tensors.values()), default=0)

    @cache
    def weight_sizes(layer: int, borrowing: Borrowing, alignment: int) -> tuple[int, ...]:
        sizes = [
            size_of(shared if far is None else layers[runs[layer + far][1] if runs else layer + far], role)
            for far, role in borrowing
        ]
        return tuple([size + -size % alignment for size in sizes])

    inventory.derived[WeightSizes] = weight_sizes
    return weight_sizes


def _pools(
    calls: frozenset[Call], inventory: Inventory, placement: Placement, cparams: CParams, machine: Machine
) -> tuple[int, ...]:
    every_row = cparams.build >= builds.LOGITS_FOR_SLOTS or cparams.pooling is not None
    calls = pool.as_served(calls, inventory.hparams.name, cparams.outputs if every_row else cparams.slots)
    types = pool.types_of(inventory)
    return tuple(
        pool.pool_on(gpu, machine, cparams.build, calls, device, types) for device, gpu in enumerate(placement.gpus)
    )


def scheduler_for(placement: Placement, cparams: CParams, machine: Machine) -> Scheduler:
    remote = [machine.gpus[index].kind == "rpc" for index in placement.gpus]
    devices = [
        kernels_for(backend_of(machine, index), cparams.build, remote=is_remote, chip=machine.gpus[index].chip)
        for index, is_remote in zip(placement.gpus, remote, strict=True)
    ]
    pipeline = (
        len(devices) > 1
        and placement.full_offload
        and placement.split_mode == "layer"
        and cparams.kv_offload
        and not placement.overridden
        and (cparams.build >= builds.RPC_PIPELINE or not any(remote))
    )
    return Scheduler(devices=(*devices, HOST), build=cparams.build, op_offload=cparams.op_offload, pipeline=pipeline)


def graph_params(inventory: Inventory, placement: Placement, cparams: CParams, machine: Machine) -> GraphParams:
    hparams, host = inventory.hparams, placement.host
    caches = placement.layers if cparams.kv_offload else (host,) * len(placement.layers)
    if cparams.rollback and cparams.build < builds.ROLLBACK_IN_EVERY_BATCH:
        cparams = replace(cparams, rollback=0)
    fuses = [
        cparams.build >= builds.FUSION_KEEPS_SOURCES and TRAITS[backend_of(machine, gpu)].fuses_by_type
        for gpu in placement.gpus
    ]
    fusing = pool.fusing_types(inventory) if any(fuses) else repeat(())
    types = [
        its if device != host and fuses[device] else () for its, device in zip(fusing, placement.layers, strict=False)
    ]
    holders = [caches[holder] for holder in hparams.cache_holders]
    columns = hparams.layers, placement.layers, holders, placement.moves, placement.oversized, repeat(None), types
    dev_layers = list(map(DevLayer._make, zip(*columns, strict=False)))
    aside = []
    if hparams.runs:
        turns = {index: turn for turn, (index, _) in enumerate(hparams.runs)}
        aside = [dev_layer for index, dev_layer in enumerate(dev_layers) if index not in turns]
        dev_layers = [
            dev_layers[index]._replace(repeats=None if index == block else turns[block])
            for index, block in hparams.runs
        ]
    return GraphParams(
        row=inventory.row,
        hparams=hparams,
        cparams=cparams,
        dev_layers=tuple(dev_layers),
        aside=tuple(aside),
        shared=tuple(sorted(placement.shared.items())),
        host=host,
        full_offload=placement.full_offload,
        pins=not TRAITS[machine.backend].as_dry_run,
    )


@lru_cache(maxsize=KEPT_REPLAYS)
def replay_for(params: GraphParams, scheduler: Scheduler, folded: bool) -> Replayed:
    """Its arguments hold no Model, and types only as far as they decide fusion, so a model's quants share entries."""
    try:
        return _replay(params, scheduler, folded)
    except HEADER_FAULTS:
        log_stand_in(params.hparams.name)
        return _replay(plain_params(params), scheduler, folded)._replace(guessed=True)


def _replay(params: GraphParams, scheduler: Scheduler, folded: bool) -> Replayed:
    if folded and (short := fold_of(params, scheduler)):
        with suppress(Unfoldable):
            return replay_of(params, scheduler, short)
    return replay_of(params, scheduler, Fold.none(len(params.dev_layers)))


def forget_replays() -> None:
    replay_for.cache_clear()
    forget_traces()
    forget_outcomes()
