"""What an engine answers: the memory that each device will hold."""

from collections.abc import Callable
from typing import Literal

from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.machine import DeviceKind

Confidence = Literal["measured", "derived", "rough"]
Moved = Literal["experts", "feed-forward"]
FlashFallback = Literal["off", "cpu"]
CacheKind = Literal["full", "sliding", "latent", "recurrent", "hybrid", "shared", "none"]


@frozen
class Part:
    """One component's share of a device's figures: a projector, a draft, a text encoder."""

    name: str
    weights: int = 0
    context: int = 0
    compute: int = 0
    unlimited: bool = False
    """Growth that nothing stops. Its figure is all the memory there is."""
    optional: bool = False
    """Growth that a flag can hold to nothing."""

    @property
    def total(self) -> int:
        return self.weights + self.context + self.compute


@frozen
class DeviceUse:
    """`total` is what loading needs. Its four terms are None where an engine gives totals only."""

    name: str
    kind: DeviceKind
    total: int
    weights: int | None = None
    context: int | None = None
    compute: int | None = None
    overhead: int | None = None
    mapped: int = 0
    """Of `weights`, the bytes that are pages of the file, which the system can drop and read again."""
    on_demand: int = 0
    """Of `mapped`, what needs no RAM of its own: lookup tables read a row at a time, and pages in Metal's span."""
    parts: tuple[Part, ...] = ()
    """Already counted in the figures above."""
    growth: tuple[Part, ...] = ()
    """Not counted above: the most that each thing may grow to in use, such as the prompt cache."""

    @property
    def peak(self) -> int:
        """The most that it can come to in use."""
        return self.total + sum([part.total for part in self.growth])

    @classmethod
    def of(
        cls,
        name: str,
        kind: DeviceKind,
        *,
        weights: int = 0,
        context: int = 0,
        compute: int = 0,
        overhead: int = 0,
        mapped: int = 0,
        on_demand: int = 0,
        parts: tuple[Part, ...] = (),
        growth: tuple[Part, ...] = (),
    ) -> "DeviceUse":
        """A use whose total is the sum of its four terms."""
        return cls(
            name=name,
            kind=kind,
            total=weights + context + compute + overhead,
            weights=weights,
            context=context,
            compute=compute,
            overhead=overhead,
            mapped=mapped,
            on_demand=on_demand,
            parts=parts,
            growth=growth,
        )


@frozen
class LayerUse:
    """One layer's place. Devices are indexes into `Estimate.devices`."""

    index: int
    """The output layer comes after the last block."""
    device: int
    weights: int
    """On `device`."""
    moved_weights: int = 0
    """Sent elsewhere by an override, such as experts kept in RAM."""
    cache: CacheKind = "none"
    cache_bytes: int = 0
    cache_device: int | None = None


@frozen
class CachePool:
    """The cache that vLLM would reserve out of the memory that it is allowed."""

    bytes: int
    """Over all GPUs."""
    tokens: int
    sequences: float
    """Of full length."""
    bytes_per_token: int


@frozen
class SavedStates:
    """The most bytes of each copy that llama-server makes in RAM of a conversation."""

    prompt: int
    """All of it, for the prompt cache."""
    checkpoint: int
    """What cannot be rewound: recurrent states and sliding windows."""
    in_every_slot: int
    """One checkpoint in each."""
    takes_checkpoints: bool
    drafting: int = 0
    """To go back to when a draft is rejected."""

    def combined(self, other: "SavedStates | None", how: Callable[[int, int], int]) -> "SavedStates":
        if other is None:
            return self
        return replace(
            self,
            prompt=how(self.prompt, other.prompt),
            checkpoint=how(self.checkpoint, other.checkpoint),
            in_every_slot=how(self.in_every_slot, other.in_every_slot),
            drafting=how(self.drafting, other.drafting),
        )


@frozen
class Estimate:
    devices: tuple[DeviceUse, ...]
    """One for each of the machine's devices, used or not, in its order: the host is last."""
    confidence: Confidence
    context: int | None
    gpu_layers: int | None
    engine: Literal["python", "gguf-parser"] = "python"
    layers: tuple[LayerUse, ...] = ()
    moved: Moved | None = None
    """What the layers' `moved_weights` are, where they are all of one kind."""
    flash_fallback: FlashFallback | None = None
    """`off` wherever attention runs without flash attention, and `cpu` where that is on but a GPU has no kernel."""
    pool: CachePool | None = None
    saved: SavedStates | None = None
    missing: tuple[str, ...] = ()
    """Keys of `ModelSet.parts` that a diffusion model cannot run without."""
    refusal: str | None = None
    """Why the runtime would fail with these files and flags, whatever the memory. It becomes the verdict."""
    condition: str | None = None
    """What must change for these figures to hold, as a clause after "if". It leaves the verdict open."""
    caveats: tuple[str, ...] = ()
    """Sentences that end the verdict, since "fits" alone would mislead."""
    notes: tuple[str, ...] = ()

    @property
    def gpus(self) -> tuple[DeviceUse, ...]:
        return self.devices[:-1]

    @property
    def host(self) -> DeviceUse:
        return self.devices[-1]
