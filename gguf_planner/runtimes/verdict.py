"""An estimate against free memory, device by device. Cheap enough to redo at every reading."""

from typing import Literal

from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Device, DeviceKind, Machine
from gguf_planner.core.message import Message, joined, listed, template
from gguf_planner.core.units import MIB, format_size
from gguf_planner.core.usage import DeviceUse, Estimate

DEFAULT_MARGIN = 512 * MIB

Placement = Literal["gpu", "partial", "cpu", "paged", "none"]
"""Where a plan runs: wholly on the GPUs, split with RAM, wholly in RAM, partly from the disk, or nowhere."""

PART_NAMES = {"vae": "VAE", "clip_l": "CLIP-L", "clip_g": "CLIP-G", "t5xxl": "T5-XXL"}
_MOVED = {
    "experts": template("on {gpus}, with {size} of experts in RAM"),
    "feed-forward": template("on {gpus}, with {size} of feed-forward weights in RAM"),
    None: template("on {gpus}, with {size} of weights in RAM"),
}
_ALSO_MOVED = {
    "experts": template("{layers}, and {size} of their experts in RAM"),
    "feed-forward": template("{layers}, and {size} of their feed-forward weights in RAM"),
    None: template("{layers}, and {size} of their weights in RAM"),
}
_OPENINGS = {  # by whether it fits, and whether the estimate is rough
    (True, False): template("Fits {where}"),
    (True, True): template("Probably fits {where}"),
    (False, False): template("Does not fit: {reason}."),
    (False, True): template("Probably does not fit: {reason}."),
}


@frozen
class DeviceVerdict:
    """`capacity`, `spare` and `fits` are None for a device whose free memory is unknown."""

    name: str
    kind: DeviceKind
    needed: int
    """At its peak."""
    capacity: int | None
    """What is free for this device's share of the model."""
    spare: int | None
    """Negative when it does not fit."""
    fits: bool | None
    tight: bool = False
    """It fits, with less than the margin to spare. Room for saved prompts counts as spare."""
    shared: int = 0
    """On the host: what GPUs with unified memory take from the same pool. Already taken off `capacity`."""
    paged: int = 0
    """On the host: the shortfall, where mapped weights make up for it by being read from disk again and again."""

    @property
    def shortfall(self) -> int:
        return max(0, -(self.spare or 0))


@frozen
class Verdict:
    devices: tuple[DeviceVerdict, ...]
    """In the estimate's order: the host is last."""
    fits: bool | None
    """All is held in memory at its peak. None where nothing overflows, but a device has not said what it has free."""
    runs: bool | None
    """It loads and keeps answering: it fits, or it pages."""
    tight: bool
    shortfall: int
    placement: Placement
    sentence: str

    @property
    def paged(self) -> int:
        return self.devices[-1].paged

    @property
    def crowded(self) -> tuple[int, ...]:
        """Indexes of the GPUs that overflow, or lack their margin."""
        return tuple(index for index, gpu in enumerate(self.devices[:-1]) if gpu.fits is False or gpu.tight)

    @property
    def comfortable(self) -> bool:
        """Nothing is known to overflow, and every GPU keeps its margin."""
        return self.fits is not False and not self.crowded

    @property
    def badness(self) -> tuple[bool, bool, int, bool]:
        """To choose by, least first: it fits with the margin, fits, pages least, misses by least."""
        return self.runs is False, self.fits is False, self.shortfall, not self.comfortable


def judge(
    estimate: Estimate, machine: Machine, margin: int = DEFAULT_MARGIN, *, block_count: int | None = None
) -> Verdict:
    """`block_count` tells a full offload from a partial one where the estimate has totals only."""
    devices = judge_devices(estimate, machine, margin)
    answers = [device.fits for device in devices if device.needed] + ([None] if estimate.condition else [])
    is_refused = bool(estimate.refusal) or _pool_too_small(estimate)
    fits = False if False in answers or is_refused else None if None in answers else True
    fails = is_refused or any(device.fits is False and not device.paged for device in devices)
    said = _failure(estimate, devices, machine) if fails else _success(estimate, devices, block_count)
    return Verdict(
        devices=devices,
        fits=fits,
        runs=False if fails else None if None in answers else True,
        tight=fits is not False and any(device.tight for device in devices),
        shortfall=_shortfall(devices, machine),
        placement="none" if fails else "paged" if fits is False else placement_of(estimate, block_count),
        sentence=estimate.refusal or (joined((said, *estimate.caveats)) if estimate.caveats else said),
    )


def judge_devices(estimate: Estimate, machine: Machine, margin: int) -> tuple[DeviceVerdict, ...]:
    wanted = margin_for(estimate, margin)
    *needs, in_ram = (needed_on(estimate, device) for device in range(len(estimate.devices)))
    gpus = [
        _judge_device(use, needed, gpu_capacity(gpu, machine.host), wanted, 0)
        for use, needed, gpu in zip(estimate.gpus, needs, machine.gpus, strict=True)
    ]
    shared = sum(
        max(0, needed - gpu.carved_out) for needed, gpu in zip(needs, machine.gpus, strict=True) if gpu.unified
    )
    return (*gpus, _judge_device(estimate.host, in_ram, machine.host.free, wanted, shared))


def needed_on(estimate: Estimate, device: int) -> int:
    """What a device is judged on. vLLM's pool grows into what is left, so there it is the least that it needs."""
    use = estimate.devices[device]
    return (use.total if estimate.pool else use.peak) - use.on_demand


def boundable(estimate: Estimate) -> int:
    """What limits on the prompt cache and the checkpoints could take off the RAM's peak."""
    return _optional(estimate.host)


def _optional(use: DeviceUse) -> int:
    return sum(part.total for part in use.growth if part.optional)


def margin_for(estimate: Estimate, margin: int) -> int:
    """A rough estimate may be further out, so it keeps twice the room."""
    return 2 * margin if estimate.confidence == "rough" else margin


def gpu_capacity(gpu: Device, host: Device) -> int | None:
    return gpu.room_in(host)


def placement_of(estimate: Estimate, block_count: int | None = None) -> Placement:
    """Where the estimate puts the model, whether or not it fits."""
    if not any(use.total if use.weights is None else use.weights for use in estimate.gpus):
        return "cpu"
    if estimate.layers:
        if not estimate.gpu_layers and not any(layer.moved_weights for layer in estimate.layers):
            return "cpu"
        return (
            "partial" if _layers_in_ram(estimate) or weights_moved_to_ram(estimate) or cache_in_ram(estimate) else "gpu"
        )
    if estimate.gpu_layers is None:
        return "partial" if estimate.host.weights else "gpu"
    if estimate.gpu_layers == 0:
        return "cpu"
    return "partial" if block_count and estimate.gpu_layers and estimate.gpu_layers <= block_count else "gpu"


def describe_placement(estimate: Estimate, block_count: int | None = None) -> str:
    """The words after "Fits": "on the GPU", "with 54 of 65 layers on the GPU"."""
    holding = sum(1 for use in estimate.gpus if (use.total if use.weights is None else use.weights))
    gpus = Message("the GPU") if holding == 1 else Message("{count} GPUs", count=holding)
    placement = placement_of(estimate, block_count)
    if placement == "cpu":
        return Message("in RAM, on the CPU")
    if placement == "gpu":
        return Message("on the GPU") if holding == 1 else Message("across {count} GPUs", count=holding)
    count, places = estimate.gpu_layers, len(estimate.layers) or (block_count or 0) + 1
    moved = weights_moved_to_ram(estimate)
    if count is not None and count < places:
        layers = Message("with {count} of {total} layers on {gpus}", count=count, total=places, gpus=gpus)
        return _ALSO_MOVED[estimate.moved](layers=layers, size=format_size(moved)) if moved else layers
    if moved:
        return _MOVED[estimate.moved](gpus=gpus, size=format_size(moved))
    if cache_in_ram(estimate):
        return Message("on {gpus}, with the cache in RAM", gpus=gpus)
    return Message("on {gpus}, with some parts in RAM", gpus=gpus)


def _judge_device(use: DeviceUse, needed: int, free: int | None, margin: int, shared: int) -> DeviceVerdict:
    if free is None:
        idle = needed == 0 and use.kind == "gpu"
        return DeviceVerdict(
            name=use.name, kind=use.kind, needed=needed, capacity=None, spare=None, fits=True if idle else None
        )
    spare = free - shared - needed
    used = needed > 0
    return DeviceVerdict(
        name=use.name,
        kind=use.kind,
        needed=needed,
        capacity=max(0, free - shared),
        spare=spare,
        fits=spare >= 0 or not used,
        tight=used and spare >= 0 and spare + _optional(use) < margin,
        shared=shared,
        paged=-spare if use.kind == "host" and 0 < -spare <= use.mapped - use.on_demand else 0,
    )


def _shortfall(devices: tuple[DeviceVerdict, ...], machine: Machine) -> int:
    """Bytes that a unified GPU lacks are the same bytes that its pool lacks, so they count once."""
    pooled = [devices[index].shortfall for index, gpu in enumerate(machine.gpus) if gpu.unified]
    return sum(device.shortfall for device in devices) - min(sum(pooled), devices[-1].shortfall)


def _pool_too_small(estimate: Estimate) -> bool:
    """vLLM refuses to start unless its pool holds one sequence of full length."""
    return estimate.pool is not None and estimate.pool.sequences < 1


def _layers_in_ram(estimate: Estimate) -> bool:
    host = len(estimate.gpus)
    return any(layer.device == host and (layer.weights or layer.cache_bytes) for layer in estimate.layers)


def cache_in_ram(estimate: Estimate) -> bool:
    host = len(estimate.gpus)
    return any(layer.cache_device == host and layer.cache_bytes for layer in estimate.layers)


def weights_moved_to_ram(estimate: Estimate) -> int:
    """Overridden weights, less those that went to another GPU."""
    moved = sum(layer.moved_weights for layer in estimate.layers)
    return min(moved, estimate.host.weights or 0) if moved and _missing_from_gpus(estimate) > 0 else 0


def _missing_from_gpus(estimate: Estimate) -> int:
    host = len(estimate.gpus)
    assigned = sum(layer.weights + layer.moved_weights for layer in estimate.layers if layer.device != host)
    return assigned - sum(_model_weights(use) for use in estimate.gpus)


def _model_weights(use: DeviceUse) -> int:
    return (use.weights or 0) - sum(part.weights for part in use.parts if part.name != "model")


def _failure(estimate: Estimate, devices: tuple[DeviceVerdict, ...], machine: Machine) -> str:
    over = [
        _lack(label, use, device)
        for label, use, device in zip(_labels(devices), estimate.devices, devices, strict=True)
        if device.fits is False
    ]
    reason = listed(over) or Message("the share of memory that vLLM may use holds no sequence of full length")
    sentence = _OPENINGS[False, estimate.confidence == "rough"](reason=reason)
    spills = Message("Windows may hide that by spilling into RAM, and run many times slower.")
    return joined((sentence, spills)) if _spills(devices, machine) else sentence


def _spills(devices: tuple[DeviceVerdict, ...], machine: Machine) -> bool:
    """Its drivers lend a card up to half of the RAM, where other systems' refuse."""
    cards = zip(devices, machine.gpus, strict=False)
    lacking = sum(device.shortfall for device, gpu in cards if gpu.kind == "gpu" and not gpu.unified)
    return machine.os == "windows" and 0 < lacking <= (machine.host.total or 0) // 2


def _lack(label: str, use: DeviceUse, device: DeviceVerdict) -> str:
    if any(part.unlimited for part in use.growth):
        return Message("--cache-ram -1 lets saved prompts fill the RAM")
    size = _at_least_a_mib(device.shortfall)
    if device.shortfall <= device.needed + use.on_demand - use.total:
        return Message("{device} is {size} short once in use", device=label, size=size)
    return Message("{device} is {size} short", device=label, size=size)


def _success(estimate: Estimate, devices: tuple[DeviceVerdict, ...], block_count: int | None) -> str:
    labelled = list(zip(_labels(devices), devices, strict=True))
    if paged := devices[-1].paged:
        if estimate.condition:
            return Message("May run slowly from disk, if {condition}.", condition=estimate.condition)
        return Message(
            "Runs slowly: {size} of weights are paged from disk, for lack of RAM.",
            size=_at_least_a_mib(paged),
        )
    where = describe_placement(estimate, block_count)
    silent = [
        Message("{device} has {size} free", device=label, size=format_size(device.needed))
        for label, device in labelled
        if device.fits is None and device.needed
    ]
    if conditions := [*silent, *filter(None, [estimate.condition])]:
        return Message("May fit {where}, if {condition}.", where=where, condition=listed(conditions))
    fits = _OPENINGS[True, estimate.confidence == "rough"](where=where)
    if estimate.missing:
        parts = listed(PART_NAMES.get(part, part.replace("_", " ")) for part in estimate.missing)
        return Message("{fits}, but cannot run alone: it needs {parts} too.", fits=fits, parts=parts)
    if tight := [(device.spare or 0, label) for label, device in labelled if device.tight]:
        spare, label = min(tight)
        size = format_size(spare)
        return Message("{fits}, but it is tight: {device} has {size} to spare.", fits=fits, device=label, size=size)
    return Message("{fits}.", fits=fits)


def _labels(devices: tuple[DeviceVerdict, ...]) -> list[str]:
    """Names, numbered where several GPUs share one."""
    names = [Message("RAM") if device.name == "RAM" else device.name for device in devices]
    return [f"{name} (GPU {index})" if names.count(name) > 1 else name for index, name in enumerate(names)]


def _at_least_a_mib(size: int) -> str:
    return format_size(max(size, MIB))
