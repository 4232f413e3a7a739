"""The time of one pass through a placed model, from the bytes that each device moves and the products it computes."""

from typing import NamedTuple

from gguf_planner.core.frozen import frozen
from gguf_planner.runtimes.llama_cpp.speed.rates import DISK_BANDWIDTH, FITTED, GIGA, Constants, Costs, Rate
from gguf_planner.runtimes.llama_cpp.speed.workload import Cells, Work

LEAST_OFFLOADED_BATCH = 32  # GGML_OP_OFFLOAD_MIN_BATCH
ACTIVATION_BYTES = 4
_MICROSECOND = 1e-6
_CUDA_KERNELS = ("cuda", "rocm")
_NARROW_BATCH = 8  # MMVQ_MAX_BATCH_SIZE
_WIDEST_TILE = 128  # mmq_x_max
_SCORE_BYTES = 16
"""Without flash attention each score is an f32 that is written, read and written by the softmax, and read again."""
_CONVERSION_BYTES = 4
"""An f16 copy of a cached value, written and read."""
_LEAST_CACHED_BYTES = 2
"""Assumed: unpacking a quantized value takes the time that its fewer bytes save, so it is no quicker than f16."""
_EVENNESS_IN_A_TEXT = 0.2
"""The shape of the gamma distribution of experts' popularity. With it, 512 tokens use 65% of Qwen3 30B A3B's experts,
as were counted in llama.cpp's pull request 15346."""
_EVENNESS_ACROSS_TEXTS = 1.0
_LINK_THAT_HIDES_HALF = 25 * GIGA
"""CUDA's and ROCm's drivers stage one piece while the last one travels, so a slow link hides most of the staging."""
_PIPELINE_OVERLAP = 0.5
"""Assumed. Reports run from no gain to nearly the ideal."""


class Pass(NamedTuple):
    """One micro-batch."""

    tokens: int = 1
    depth: float = 0
    """The cached tokens that each of its tokens looks back on."""
    conversations: int = 1
    prompt: bool = False
    """Its tokens need no logits."""


class CacheTypes(NamedTuple):
    key_bytes: float
    value_bytes: float
    flash_attention: bool
    converts_for_prompts: bool
    """CUDA's matrix kernels take only f16, so a quantized cache is converted for each micro-batch."""
    converts_for_tokens: bool
    """So is it for each token, where the build has no vector kernel for the pair."""
    on_cpu: bool
    """With no kernel at all, each pass sends the GPUs' caches to the CPU."""


@frozen
class Run:
    """A placed model: everything but the fitted constants."""

    rates: tuple[Rate, ...]
    works: tuple[Work, ...]
    busy: tuple[int, ...]
    active_share: float
    expert_weights: float
    cache: CacheTypes
    batch: int
    micro_batch: int
    width: int
    logit_seconds: float
    """For one token's logits to come back from the device that holds the output layer."""
    offloads_to: int | None
    """The GPU that takes a large pass's products with weights in RAM."""
    pinned: bool
    """That GPU can fetch those weights without the driver staging them."""
    ram_bytes_per_second: float
    pipelined: bool
    paged_share: float
    """Of the weights in RAM, what does not fit there."""
    evenness: float = _EVENNESS_IN_A_TEXT

    def seconds(self, step: Pass, constants: Constants = FITTED) -> float:
        """Layers run one after another, so the devices' times add."""
        return sum(self._stages(step, constants)) + (0 if step.prompt else step.tokens * self.logit_seconds)

    def prompt_seconds(self, tokens: int, depth: float, constants: Constants = FITTED) -> float:
        """In batches of -b, each cut into micro-batches of -ub. Each token looks back on `depth`."""
        batches, rest = divmod(tokens, self.batch)
        whole = batches * self._batch_seconds(self.batch, depth, constants) if batches else 0.0
        return whole + self._batch_seconds(rest, depth, constants) if rest else whole

    def expert_share(self, step: Pass) -> float:
        """The experts that any token of the pass uses. llama.cpp reads, and copies, only those."""
        if step.tokens == 1 or self.active_share == 1:
            return self.active_share
        evenness = _EVENNESS_ACROSS_TEXTS if step.conversations > 1 else self.evenness
        unused: float = (1 + (step.tokens - 1) * self.active_share / evenness) ** -evenness
        return 1 - (1 - self.active_share) * unused

    def _batch_seconds(self, tokens: int, depth: float, constants: Constants) -> float:
        count, rest = divmod(tokens, self.micro_batch)
        seconds = sum(self._stages(Pass(rest, depth, 1, True), constants)) if rest else 0.0
        if count:
            stages = self._stages(Pass(self.micro_batch, depth, 1, True), constants)
            hidden = _PIPELINE_OVERLAP * (sum(stages) - max(stages)) if self.pipelined else 0.0
            seconds += count * sum(stages) - (count - 1) * hidden
        return seconds

    def _stages(self, step: Pass, constants: Constants) -> list[float]:
        share, stages, host = self.expert_share(step), [], len(self.works) - 1
        tokens, depth, conversations, _ = step
        for index in self.busy:
            work, rate, seconds = self.works[index], self.rates[index], 0.0
            cells = work.cells(depth)
            if index == host:
                if self.paged_share:
                    seconds += self._paging_seconds(work, step, share)
                if self.offloads_to is not None and tokens >= LEAST_OFFLOADED_BATCH:
                    rate = self.rates[self.offloads_to]
                    seconds += self._copying_seconds(work, cells, rate, step, share, constants)
            elif link := rate.link:  # activations travel to each device and back
                seconds += link.seconds + 2 * tokens * self.width * ACTIVATION_BYTES / link.bytes_per_second
            costs = rate.costs_in(constants.costs)
            seconds += self._weight_seconds(work, rate, costs, step, share)
            if self.cache.on_cpu:
                link, rate = self.rates[index].link, self.rates[-1]
                seconds += conversations * self._cache_bytes(cells) / link.bytes_per_second if link else 0.0
                costs = rate.costs_in(constants.costs)
            stages.append(seconds + self._attention_seconds(cells, rate, costs, step) if work.attention else seconds)
        return stages

    def _weight_seconds(self, work: Work, rate: Rate, costs: Costs, step: Pass, share: float) -> float:
        """What the first token takes to read, and what each further one takes to compute."""
        read, dense, expert_bytes, experts, output_bytes, output, layers, routed_layers, _ = work
        if not step.prompt:
            read, dense = read + output_bytes, dense + output
        used, launches = experts * share, layers * costs.layer + routed_layers * costs.routing
        moved, products = (read + expert_bytes * share) * costs.weight_read + (dense + used) * costs.unpack, 0.0
        if further := step.tokens - 1:
            active = experts * self.active_share
            states = (layers + routed_layers) * costs.activations + active / self.expert_weights * costs.dispatch
            moved += further * self.width * states
            products = (dense + active) * (further * costs.matmul + min(further, _NARROW_BATCH - 1) * costs.narrow)
            columns = further * self.active_share if rate.costs in _CUDA_KERNELS else further  # ncols_opt
            products += used * costs.tile * min(1.0, columns / _WIDEST_TILE)
        return moved / rate.bytes_per_second + 2 * products / rate.flops + launches * _MICROSECOND

    def _attention_seconds(self, cells: Cells, rate: Rate, costs: Costs, step: Pass) -> float:
        cache, (keys, values, products, scores), (tokens, _, conversations, is_prompt) = self.cache, cells, step
        moved = self._cache_bytes(cells) * costs.cache_read
        if rate.costs in _CUDA_KERNELS and (cache.converts_for_prompts if is_prompt else cache.converts_for_tokens):
            moved += (keys + values) * _CONVERSION_BYTES
        else:
            moved = max(moved, (keys + values) * _LEAST_CACHED_BYTES * costs.cache_read)
        moved = conversations * moved + (0 if cache.flash_attention else tokens * scores * _SCORE_BYTES)
        if is_prompt:
            return moved / rate.bytes_per_second + 2 * tokens * products * costs.prompt_attention / rate.flops
        return (moved + tokens * products * costs.attention) / rate.bytes_per_second

    def _copying_seconds(
        self, work: Work, cells: Cells, gpu: Rate, step: Pass, share: float, constants: Constants
    ) -> float:
        """ggml_backend_sched_compute_splits copies, then computes: the two never overlap. A cache in RAM goes too."""
        link = min(gpu.link.bytes_per_second if gpu.link else self.ram_bytes_per_second, self.ram_bytes_per_second)
        weights, cache = work.dense_bytes + work.expert_bytes * share, step.conversations * self._cache_bytes(cells)
        staged = cache + (0 if self.pinned else weights)
        if gpu.costs != "vulkan":  # which waits for each staged copy
            staged *= link / (link + _LINK_THAT_HIDES_HALF)
        copying = constants.copying
        return (weights + cache) * copying.link / link + staged * copying.staging / GIGA

    def _paging_seconds(self, work: Work, step: Pass, share: float) -> float:
        """The system keeps what was used last. That suits a token's favourite experts, but not a sweep of them all."""
        swept = min(1.0, 2 * self.paged_share)
        missed = swept if step.tokens >= LEAST_OFFLOADED_BATCH else self.paged_share**2
        dense = work.dense_bytes * (missed if work.expert_bytes else swept)
        return (dense + work.expert_bytes * share * missed) / (DISK_BANDWIDTH * GIGA)

    def _cache_bytes(self, cells: Cells) -> float:
        keys, values, _, _ = cells
        return keys * self.cache.key_bytes + values * self.cache.value_bytes
