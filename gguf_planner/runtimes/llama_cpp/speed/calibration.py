"""A machine's calibration: how a llama-bench result compares with what would have been predicted."""

import re
import shlex
from collections.abc import Sequence
from statistics import median

from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import frozen, replace
from gguf_planner.core.machine import Calibration, Machine
from gguf_planner.core.message import Message, listed, template
from gguf_planner.core.model import Model, ModelSet, Tensor, Value
from gguf_planner.flags.flags import Flags
from gguf_planner.ggml import builds
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.llama_cpp import engine
from gguf_planner.runtimes.llama_cpp.advice.quants import resized
from gguf_planner.runtimes.llama_cpp.speed.llama_bench import Measurement, parse
from gguf_planner.runtimes.llama_cpp.speed.timing import timing_of

_SAME_PARAMETERS = 0.01
_PLAUSIBLE = 10.0
"""A result further from the prediction than this factor is from other hardware."""
_MIXTURE = re.compile(r"moe|[0-9]x[0-9]|A[0-9.]+B|[0-9]+E\b|deepseek|gpt-oss", re.IGNORECASE)
_FLAG_OF_COLUMN = {
    "ngl": "-ngl",
    "n_cpu_moe": "--n-cpu-moe",
    "n_ubatch": "-ub",
    "n_batch": "-b",
    "type_k": "-ctk",
    "type_v": "-ctv",
    "sm": "-sm",
    "ts": "-ts",
    "main_gpu": "-mg",
    "ot": "-ot",
}
_SWITCH_OF_CELL = {
    ("fa", "0"): "-fa off",
    ("fa", "off"): "-fa off",
    ("nopo", "1"): "--no-op-offload",
    ("no_op_offload", "1"): "--no-op-offload",
    **{(column, "0"): "--no-mmap" for column in ("mmap", "use_mmap")},
    **{(column, mode): "--no-mmap" for column in ("lm", "load_mode") for mode in ("none", "mlock", "dio")},
}
_HEAD = 128
_VOCABULARY = 32000


@frozen
class Calibrated:
    calibration: Calibration
    sentence: str


def calibrate(text: str, machine: Machine, models: Sequence[Model] = (), build: int = builds.NEWEST) -> Calibrated:
    """`models` are candidates for the one that was measured. A dense model is not needed: its size tells enough."""
    machine = replace(machine, calibration=None)
    ratios: dict[str, list[float]] = {"generate": [], "prompt": []}
    for measurement in parse(text):
        if (ratio := _ratio(measurement, machine, models, build)) is not None:
            ratios[measurement.kind].append(ratio)
    factors = {kind: median(found) for kind, found in ratios.items() if found}
    if not factors:
        message = Message(
            "That result is for a mixture of experts or a filled cache, so its speed depends on the model's shape."
        )
        next_step = Message("Open the model that was measured, or paste a plain result for a dense model.")
        raise UsageError("benchmark-model", message, next_step)
    if not all(1 / _PLAUSIBLE < factor < _PLAUSIBLE for factor in factors.values()):
        raise UsageError(
            "benchmark-machine",
            Message(
                "That result is over {factor:.0f} times away from what {machine} should do.",
                factor=_PLAUSIBLE,
                machine=machine.name,
            ),
            Message("Check that it was measured on this machine, and that its GPUs are named rightly."),
        )
    names = {"generate": template("generation at {share:.0%}"), "prompt": template("prompts at {share:.0%}")}
    measured = listed(names[kind](share=factor) for kind, factor in factors.items())
    return Calibrated(
        calibration=Calibration(generate=factors.get("generate", 1.0), prompt=factors.get("prompt", 1.0)),
        sentence=Message("This machine runs {measured} of the predicted speed.", measured=measured),
    )


def _ratio(measurement: Measurement, machine: Machine, models: Sequence[Model], build: int) -> float | None:
    model = _measured_model(measurement, models)
    if model is None:
        return None
    flags = _flags_of(measurement, build)
    outline = engine.outline(ModelSet(model=model), flags, machine, build)
    timing = timing_of(model, outline, machine, flags)
    if timing is None:
        raise UsageError(
            "benchmark-bandwidth",
            Message(
                "The bandwidth of a GPU in {machine} is unknown, so there is no prediction to calibrate.",
                machine=machine.name,
            ),
            Message("Name the GPU, or give its bandwidth."),
        )
    if measurement.kind == "prompt":
        seconds = timing.prompt_seconds(measurement.tokens, measurement.depth)
        return measurement.tokens_per_second * seconds / measurement.tokens if measurement.tokens else None
    depth = measurement.depth + (measurement.tokens // 2 if measurement.tokens > 512 else 0)
    return measurement.tokens_per_second / timing.generate(depth) if timing.generates else None


def _flags_of(measurement: Measurement, build: int) -> Flags:
    settings = measurement.settings
    words = []
    for column, flag in _FLAG_OF_COLUMN.items():
        if settings.get(column, "") not in ("", "none", "0.00") or (column == "sm" and column in settings):
            words += [flag, settings[column].replace(";", ",")]
    for (column, value), switch in _SWITCH_OF_CELL.items():
        words += switch.split() if settings.get(column) == value else []
    backends = set(settings.get("backend", "").split(","))
    if settings.get("dev") == "none" or (backends != {""} and backends <= {"CPU", "BLAS", "RPC"}):
        words += ["-dev", "none"]
    return require(shlex.join(words), build)


def _measured_model(measurement: Measurement, models: Sequence[Model]) -> Model | None:
    alike = [model for model in models if abs(model.parameters / measurement.parameters - 1) < _SAME_PARAMETERS]
    if alike:
        model = min(alike, key=lambda model: abs(model.weight_bytes - measurement.weight_bytes))
    elif _MIXTURE.search(measurement.model) or measurement.depth:
        return None
    else:
        model = _dense_model(measurement.parameters)
    return resized(model, model.file_bytes - model.weight_bytes + measurement.weight_bytes)


def _dense_model(parameters: int) -> Model:
    """A transformer of the usual proportions: 12 x width² weights a layer, and one head for each layer."""
    layers = min(256, max(1, round((parameters / (12 * _HEAD**2)) ** (1 / 3))))
    width = _HEAD * layers
    hidden = max(_HEAD, (parameters // layers - 4 * width**2) // (3 * width))
    shapes = {"token_embd": (width, _VOCABULARY), "output": (width, _VOCABULARY)}
    for layer in range(layers):
        shapes |= {f"blk.{layer}.attn_{part}": (width, width) for part in ("q", "k", "v", "output")}
        shapes |= {f"blk.{layer}.ffn_{part}": (width, hidden) for part in ("up", "gate")}
        shapes[f"blk.{layer}.ffn_down"] = (hidden, width)
    tensors = [Tensor(f"{name}.weight", shape, 1, 2 * shape[0] * shape[1]) for name, shape in shapes.items()]
    metadata: dict[str, Value] = {
        "general.architecture": "llama",
        "llama.block_count": layers,
        "llama.context_length": 4096,
        "llama.embedding_length": width,
        "llama.feed_forward_length": hidden,
        "llama.attention.head_count": layers,
        "llama.attention.head_count_kv": max(1, layers // 4),
    }
    size = sum(tensor.bytes for tensor in tensors)
    return Model(metadata=metadata, tensors={tensor.name: tensor for tensor in tensors}, file_bytes=size)
