"""A Run from an estimate and its flags: llama.cpp's rules for where a pass is computed."""

from gguf_planner.core.machine import Machine
from gguf_planner.core.model import Model
from gguf_planner.core.tensor_types import TENSOR_TYPES
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args import meaning
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.llama_cpp.speed.rates import GIGA, PCI_EXPRESS, USUAL_RAM_BANDWIDTH, Link, Rate, rates_of
from gguf_planner.runtimes.llama_cpp.speed.run import ACTIVATION_BYTES, CacheTypes, Run
from gguf_planner.runtimes.llama_cpp.speed.workload import Work, workload

_VALUE_BYTES = {kind.name.lower(): kind.block_bytes / kind.block_elements for kind in TENSOR_TYPES.values()}
_VECTOR_KERNELS = frozenset({"f16", "bf16", "f8_e4m3", "q8_0", "q4_0"})  # GGML_CUDA_FA_QUANTS, for equal K and V
READ_INTO_RAM = frozenset({"none", "mlock", "dio"})
"""Load modes that put weights in RAM into the GPU's pinned host buffer."""


def run_of(model: Model, estimate: Estimate, machine: Machine, flags: Flags) -> Run | None:
    if not estimate.layers:
        return None
    batch = max(1, flags[args.BATCH] or 2048)
    works, share = workload(model, estimate), reads_of(model).active_share
    read = sum(work.bytes_read(share) for work in works)
    if not read:
        return None
    rates = rates_of(machine, gpu_share=1 - works[-1].bytes_read(share) / read)
    busy = tuple(index for index, work in enumerate(works) if work.bytes_read(share) or work.attention)
    offloads_to = _offloading_gpu(estimate, machine, flags)
    unified = offloads_to is not None and machine.gpus[offloads_to].unified
    return Run(
        rates=_sharing_layers(rates, estimate) if flags[args.SPLIT_MODE] == "tensor" else rates,
        works=tuple(works),
        busy=busy,
        active_share=share,
        expert_weights=reads_of(model).expert_weights,
        cache=_cache_types(flags, estimate),
        batch=batch,
        micro_batch=max(1, min(flags.get(args.UBATCH, 512) or batch, batch)),
        width=model.integer("embedding_length") or 0,
        logit_seconds=_logit_seconds(model, rates[estimate.layers[-1].device].link),
        offloads_to=offloads_to,
        pinned=unified or (meaning.load_mode(flags) in READ_INTO_RAM and not flags[args.NO_HOST]),
        ram_bytes_per_second=(machine.host.bandwidth or USUAL_RAM_BANDWIDTH) * GIGA,
        pipelined=_is_pipelined(machine, flags, busy),
        paged_share=_paged_share(estimate, machine, works[-1]),
    )


def _cache_types(flags: Flags, estimate: Estimate) -> CacheTypes:
    keys, values = (flags[side] or "f16" for side in (args.CACHE_TYPE_K, args.CACHE_TYPE_V))
    flash = estimate.flash_fallback != "off"
    return CacheTypes(
        key_bytes=_VALUE_BYTES.get(keys, 2.0),
        value_bytes=_VALUE_BYTES.get(values, 2.0),
        flash_attention=flash,
        converts_for_prompts=flash and {keys, values} != {"f16"},
        converts_for_tokens=flash and (keys != values or keys not in _VECTOR_KERNELS),
        on_cpu=estimate.flash_fallback == "cpu",
    )


def _logit_seconds(model: Model, link: Link | None) -> float:
    embedding = model.tensors.get("token_embd.weight")
    vocabulary = embedding.shape[-1] if embedding and embedding.shape else 0
    return ACTIVATION_BYTES * vocabulary / link.bytes_per_second if link else 0.0


def _sharing_layers(rates: tuple[Rate, ...], estimate: Estimate) -> tuple[Rate, ...]:
    """Under -sm tensor the GPUs work as one, at the pace of the slowest, and exchange activations at every layer."""
    sharing = [rate for rate, use in zip(rates, estimate.gpus, strict=False) if use.weights]
    if len(sharing) < 2:
        return rates
    slowest, layers = min(sharing, key=lambda rate: rate.bytes_per_second), estimate.gpu_layers or 1
    links = [rate.link or PCI_EXPRESS for rate in sharing]
    together = slowest._replace(
        bytes_per_second=slowest.bytes_per_second * len(sharing),
        flops=slowest.flops * len(sharing),
        link=Link(max(links).seconds * layers, min(link.bytes_per_second for link in links) / layers),
    )
    return (*[together] * len(estimate.gpus), rates[-1])


def _offloading_gpu(estimate: Estimate, machine: Machine, flags: Flags) -> int | None:
    """The scheduler takes the first device that offers, even one that holds no layer. RPC devices never offer."""
    if flags[args.OP_OFFLOAD] is False:
        return None
    names = [name.lower() for name in machine.device_names]
    typed = flags[args.DEVICES]
    order = range(len(names)) if typed is None else [names.index(n.lower()) for n in typed if n.lower() in names]
    local = [index for index in order if machine.gpus[index].kind == "gpu"]
    if flags[args.SPLIT_MODE] == "none":  # -mg has chosen the only one
        local = [index for index in local if estimate.gpus[index].total]
    return next(iter(local), None)


def _is_pipelined(machine: Machine, flags: Flags, busy: tuple[int, ...]) -> bool:
    """llama_context's pipeline_parallel."""
    if len(busy) < 2 or any(machine.devices[index].kind != "gpu" for index in busy):
        return False
    return flags.get(args.SPLIT_MODE, "layer") == "layer" and not meaning.overrides(flags)


def _paged_share(estimate: Estimate, machine: Machine, work: Work) -> float:
    """Mapped tables that are only looked up, such as the embeddings, give way first."""
    held, host = work.bytes_read(1.0), estimate.host
    if not held or not host.mapped or machine.host.free is None:
        return 0.0
    shared = sum(
        max(0, use.total - gpu.carved_out) for use, gpu in zip(estimate.gpus, machine.gpus, strict=True) if gpu.unified
    )
    tables = max(0.0, (host.weights or 0) - held)
    return min(held, host.mapped, max(0.0, host.total + shared - tables - machine.host.free)) / held
