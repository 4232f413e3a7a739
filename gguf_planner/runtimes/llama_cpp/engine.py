"""What llama-server will allocate on each device, from headers alone."""

from functools import lru_cache
from itertools import count, repeat

from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import ModelSet
from gguf_planner.core.units import MIB
from gguf_planner.core.usage import CacheKind, DeviceUse, Estimate, LayerUse
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.ggml.backends.table import TRAITS
from gguf_planner.runtimes.llama_cpp import args, confidence, overhead
from gguf_planner.runtimes.llama_cpp.args.translate import effective
from gguf_planner.runtimes.llama_cpp.companions.adapters import adapted
from gguf_planner.runtimes.llama_cpp.companions.beside import companion_uses_of
from gguf_planner.runtimes.llama_cpp.companions.images import reading_images
from gguf_planner.runtimes.llama_cpp.companions.use import hosting
from gguf_planner.runtimes.llama_cpp.context import flash, kv_cache
from gguf_planner.runtimes.llama_cpp.context.aborts import abort_of
from gguf_planner.runtimes.llama_cpp.context.compute import Compute, compute
from gguf_planner.runtimes.llama_cpp.growth import saved_states, with_growth
from gguf_planner.runtimes.llama_cpp.loader.load import Load, load_of
from gguf_planner.runtimes.llama_cpp.loader.weights import LoadedWeights, weigh
from gguf_planner.runtimes.llama_cpp.readings import larger

_NO_KERNEL = Message(
    "The GPU has no flash attention for this model with these cache types, so attention runs on the CPU, many times "
    "slower. Give -ctk and -ctv the same type, f16 or q8_0, and leave -fa at auto."
)


def estimate(model_set: ModelSet, flags: Flags, machine: Machine, build: int) -> Estimate:
    """Raises UsageError for what llama.cpp would refuse at load."""
    return _whole(model_set, flags, machine, build, graphs=True)


def outline(model_set: ModelSet, flags: Flags, machine: Machine, build: int) -> Estimate:
    """`estimate` with no graph, and so with no compute buffers: for searches."""
    return _whole(model_set, flags, machine, build, graphs=False)


def _whole(model_set: ModelSet, flags: Flags, machine: Machine, build: int, *, graphs: bool) -> Estimate:
    flags = effective(flags, build)
    sides = [_reading(model_set, flags, machine, reading, graphs=graphs) for reading in builds.readings(build)]
    differ = sides[0].devices != sides[-1].devices
    result = larger(sides) if differ or sides[0].saved != sides[-1].saved else sides[0]
    if not machine.server_sees_gpus and any(use.total and use.kind == "gpu" for use in result.gpus):
        result = replace(result, condition=Message("you install a llama-server that can use it: this one sees no GPU"))
    result = with_growth(result, flags, machine.host.total, build)
    return confidence.for_build(result, model_set.model, machine, build, in_range=differ)


def _reading(model_set: ModelSet, flags: Flags, machine: Machine, build: int, *, graphs: bool) -> Estimate:
    def report(load: Load, its_flags: Flags) -> Estimate:
        nothing = Compute(devices=(0,) * (load.placement.host + 1), guessed=False)
        buffers = compute(load.inventory, load.placement, load.cparams, machine) if graphs else nothing
        return _report(load, buffers, its_flags, machine)

    load = adapted(load_of(model_set.model, flags, machine, build), model_set, flags)
    load = reading_images(load, model_set, flags)
    abort = abort_of(load, machine, graphs=graphs)
    own = replace(report(load, flags), refusal=abort) if abort else report(load, flags)
    companion_uses = companion_uses_of(model_set, load, own, flags, machine, report, graphs=graphs)
    return hosting(own, companion_uses, lambda index: overhead.of_gpu(flags, machine, index))


def _report(load: Load, buffers: Compute, flags: Flags, machine: Machine) -> Estimate:
    hparams, placement, cparams = load.inventory.hparams, load.placement, load.cparams
    weights = weigh(load.inventory, placement, flags, machine, cparams.build)
    indexes = (*placement.gpus, len(machine.gpus))
    layers = _layers(load, weights, indexes)
    context = [sum([layer.cache_bytes for layer in layers if layer.cache_device == index]) for index in indexes]
    columns = _shared_out(load, flags, machine, list(weights.devices), context, list(buffers.devices))

    devices = [DeviceUse.of(device.name, device.kind) for device in machine.devices]
    for place_number, (index, held, cached, computed) in enumerate(zip(indexes, *columns, strict=True)):
        device = machine.devices[index]
        is_host = place_number == placement.host
        if is_host or held or cached or computed:
            devices[index] = DeviceUse.of(
                device.name,
                device.kind,
                weights=held,
                context=cached,
                compute=computed,
                overhead=overhead.of_place(load, flags, machine, place_number),
                mapped=min(held, weights.mapped[place_number]),
                on_demand=weights.on_demand if is_host else 0,
                growth=() if is_host else buffers.growth(place_number),
            )
    level, notes = confidence.judge(hparams, placement, guessed=buffers.guessed)
    fallback = flash.fallback(hparams, placement, cparams, machine)
    return Estimate(
        devices=tuple(devices),
        confidence=level,
        context=cparams.context,
        gpu_layers=placement.gpu_layers,
        layers=layers,
        flash_fallback=fallback,
        saved=saved_states(load, flags),
        notes=(_NO_KERNEL, *notes) if fallback == "cpu" else notes,
    )


def _layers(load: Load, weights: LoadedWeights, indexes: tuple[int, ...]) -> tuple[LayerUse, ...]:
    hparams, cparams, row, places = load.inventory.hparams, load.cparams, load.inventory.row, load.placement.layers
    kinds, sizes = kv_cache.caches_by_layer(row, hparams, cparams, len(places))
    if row.cache_copies:
        copies = row.cache_copies(hparams, places, cparams)
        sizes = tuple([size + copies.get(index, 0) for index, size in enumerate(sizes)])
    devices = [indexes[place] for place in places]
    holders = devices if cparams.kv_offload else repeat(indexes[-1])
    return tuple(map(_layer_use, count(), devices, weights.kept, weights.moved, kinds, sizes, holders))


@lru_cache(maxsize=2048)  # a search places the same layers again and again
def _layer_use(index: int, device: int, kept: int, moved: int, cache: CacheKind, size: int, at: int) -> LayerUse:
    return LayerUse(
        index=index,
        device=device,
        weights=kept,
        moved_weights=moved,
        cache=cache,
        cache_bytes=size,
        cache_device=at if size else None,
    )


def _shared_out(
    load: Load, flags: Flags, machine: Machine, weights: list[int], context: list[int], buffers: list[int]
) -> tuple[list[int], list[int], list[int]]:
    """Apply what follows the GPUs' shares, not the layers: -sm row and tensor, and the cache of host experts."""
    placement = load.placement

    def by_shares(total: int) -> list[int]:
        return [round(total * share) for share in placement.shares]

    if placement.split_mode == "tensor" or (placement.split_mode == "row" and TRAITS[machine.backend].row_split):
        weights[:-1] = by_shares(sum(weights[:-1]))
    if placement.split_mode == "tensor":
        context[:-1] = by_shares(sum(context[:-1]))
        buffers[:-1] = [max(buffers[:-1])] * placement.host
    expert_cache = flags[args.MOE_CACHE]
    if expert_cache and any("_exps" in role for moves in placement.moves for role, _ in moves):
        context[:-1] = [own + share for own, share in zip(context, by_shares(expert_cache * MIB), strict=False)]
    return weights, context, buffers
