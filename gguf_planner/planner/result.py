"""The public result types. Their fields are the JSON's keys; sizes are bytes, and unknown is None."""

import json
from dataclasses import asdict, field
from typing import Any

from gguf_planner.core.frozen import frozen
from gguf_planner.runtimes.commands import Step
from gguf_planner.runtimes.plan import Setting

SCHEMA = 1


@frozen
class ModelInfo:
    name: str
    kind: str
    architecture: str
    quant: str | None
    layers: int | None
    bytes: int
    base_model: str | None


@frozen
class PartResult:
    name: str
    weights: int
    context: int
    compute: int
    total: int
    unlimited: bool = False
    """Growth that nothing stops. Its figure is all the RAM."""


@frozen
class DeviceResult:
    name: str
    kind: str
    weights: int | None
    context: int | None
    compute: int | None
    overhead: int | None
    total: int
    """After loading."""
    capacity: int | None
    fits: bool | None
    """Judged on `peak`, less `on_demand`."""
    mapped: int
    """Of `weights`, the pages of the file that the system may drop and read again."""
    parts: tuple[PartResult, ...]
    """Components such as a projector or a text encoder, counted in `total`."""
    growth: tuple[PartResult, ...]
    """What may grow in use, such as the prompt cache, not counted in `total`."""
    peak: int
    """`total` plus `growth`: the most that the command can take."""
    paged: int
    """On the host: mapped weights that must be read from disk again and again."""
    on_demand: int
    """Of `mapped`, what needs no RAM of its own: lookup tables read a row at a time, and pages in Metal's span."""


@frozen
class SpeedResult:
    """Approximate tokens a second, for each user."""

    generate: float | None = None
    prompt: float | None = None
    first_token: float | None = None
    """Seconds, for the purpose's usual prompt."""
    turn: float | None = None
    """Seconds for the purpose's whole turn."""
    depth: int | None = None
    """Tokens in the cache, for `generate` and `prompt`."""
    drafted: tuple[float, float] | None = None
    """`generate` with the draft or MTP: for prose, and for code."""


@frozen
class QualityResult:
    band: str | None = None
    relative_loss: float | None = None
    """1.0 is all-Q4_K."""
    approximate: bool = False
    credit: str | None = None


@frozen
class PoolResult:
    """The cache that vLLM would reserve."""

    bytes: int
    tokens: int
    sequences: float
    bytes_per_token: int


@frozen
class Suggestion:
    """A trade that would help: plan again with these flags, and with this quant if one is named."""

    sentence: str
    flags: str
    quant: str | None
    kind: str = ""
    speed: SpeedResult = SpeedResult()
    quality: QualityResult = QualityResult()


@frozen
class RpcServer:
    """Run `command` on this worker first. The plan's `--rpc` reaches it at `endpoint`."""

    worker: str
    endpoint: str
    command: str


@frozen
class AsTyped:
    """What a whole command would do if it were run as it is."""

    context: int | None
    gpu_layers: int | None
    fits: bool | None
    verdict: str


@frozen
class Result:
    engine: str
    confidence: str | None
    runtime: str | None
    model: ModelInfo
    context: int | None = None
    gpu_layers: int | None = None
    devices: tuple[DeviceResult, ...] = ()
    """RPC devices, each GPU, then the host. Empty for a projector or adapter opened alone."""
    fits: bool | None = None
    """All of it is held in memory, at its peak."""
    tight: bool = False
    shortfall: int = 0
    verdict: str
    flags: str = ""
    command: str | None = None
    warnings: tuple[str, ...] = ()
    speed: SpeedResult = SpeedResult()
    pool: PoolResult | None = None
    missing: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    machine: str | None = None
    """The name of the machine that was planned for, where `command` is to run."""
    rpc_servers: tuple[RpcServer, ...] = ()
    conversions: tuple[str, ...] = ()
    """For a safetensors or PyTorch model on a hub, the GGUF repositories made from it."""
    runs: bool | None = None
    """The command loads and keeps answering: it fits, or it pages."""
    context_per_user: int | None = None
    """The most tokens that one conversation, or one input, can have."""
    as_typed: AsTyped | None = None
    """None unless a whole command was given."""
    llama_build: int | None = None
    """The llama.cpp build that the figures and the command are for."""
    llama_build_assumed: bool = False
    """No llama-server was found and no build was named, so it is the newest."""
    shell: str | None = None
    """What `command` is quoted for: sh, powershell or cmd."""
    settings: dict[str, Setting] | None = field(default=None, hash=False)
    """For Ollama and LM Studio: the plan in that program's own names."""
    steps: tuple[Step, ...] = ()
    """For those two, all that there is to do. `command` is the last."""
    purpose: str | None = None
    users: int = 1
    most_users: int | None = None
    """How many would fit with this context each, where several were asked for."""
    quality: QualityResult = QualityResult()
    most_users_on_gpus: bool | None = None
    """Their caches all stay on the GPUs. False where not even one user's does."""
    most_users_generate: float | None = None
    """Tokens a second for each of that many."""

    def to_json(self) -> str:
        """What `--json` prints."""
        return json.dumps({"schema": SCHEMA, **asdict(self)}, indent=2)

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(self.to_json())
        return document
