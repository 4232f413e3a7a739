"""How fast each device is: its nominal figures, and what each backend makes of them."""

from collections.abc import Mapping
from typing import NamedTuple

from gguf_planner.core.machine import Backend, Device, Machine


class Costs(NamedTuple):
    """Time is linear in each of these. `python -m tools.benchmark.speed` derives them from public measurements."""

    weight_read: float
    """Time to read weights, over the time at nominal bandwidth."""
    unpack: float
    """Time to unpack one weight, as the bytes that could be read meanwhile."""
    cache_read: float
    """As `weight_read`, for the cache."""
    attention: float
    """As `unpack`, for one product of a query with the cache."""
    layer: float
    """Microseconds to launch one layer's kernels."""
    routing: float
    """Microseconds more for a layer that chooses experts or keeps a recurrent state."""
    matmul: float
    """Time for a prompt's matrix products, over the time at nominal TFLOPS."""
    prompt_attention: float
    """As `matmul`, for a prompt's products with the cache."""
    tile: float
    """As `matmul`, for what each expert's partly filled tiles waste at their widest, in tokens."""
    narrow: float
    """As `matmul`, more for each of a pass's first few tokens, which matrix-vector kernels compute one by one."""
    activations: float
    """Bytes that a layer's other kernels move for each value of a token's state."""
    dispatch: float
    """As `activations`, for each expert that a token goes to: its state is gathered, quantized, weighted and summed."""


class Copying(NamedTuple):
    """Weights in RAM on their way to a GPU. Time is linear in these too."""

    link: float
    """Time to copy pinned memory, over the time at the link's nominal rate."""
    staging: float
    """Seconds for each GB of pageable memory, which one thread first copies to a pinned buffer."""


COSTS: dict[str, Costs] = {
    "cuda": Costs(1.14, 0.0659, 1.11, 0.0338, 36, 29, 2.35, 3.13, 469, 5.47, 31.4, 55.5),
    "rocm": Costs(1.12, 0.108, 1.28, 0.147, 48.1, 50.8, 2.2, 5.66, 198, 1.94, 174, 91),
    "vulkan": Costs(1.11, 0.0565, 1.23, 0.0999, 42.4, 45.3, 1.79, 7.45, 176, 1.88, 210, 77.2),
    "metal": Costs(1.13, 0.0818, 1.11, 0.299, 92.1, 71.6, 1.33, 2.08, 132, 4.53, 54.4, 13.2),
    "cpu": Costs(1.33, 0.0299, 1.35, 0.5, 30.1, 84.2, 0.954, 2.05, 3.35, 0.00243, 20.6, 10.7),
    # Weights in RAM are then not repacked, and the threads sleep between turns: the more so, the more the GPUs take.
    "cpu beside a gpu": Costs(1.84, 0.0528, 1.35, 0.5, 31.2, 118, 1.03, 2, 2, 0.00409, 20, 10),
}
COPYING = Copying(1.31, 0.07)


class Constants(NamedTuple):
    costs: Mapping[str, Costs] = COSTS
    copying: Copying = COPYING


FITTED = Constants()

GIGA = 1e9
TERA = 1e12
MOST_GPU_BANDWIDTH = 1900.0
"""GB/s. One token's kernels are too short to keep faster memory busy."""
MOST_TERAFLOPS = 400.0
CPU_SHARE_OF_UNIFIED = 0.75
MOST_CPU_BANDWIDTH_OF_UNIFIED = 170.0
"""GB/s. The cores of a unified-memory computer cannot draw what its GPU can."""
EASY_RAM_BANDWIDTH = 60.0
"""GB/s. With weights that are not repacked, the cores keep up with this much, and with half of any more."""
USUAL_RAM_BANDWIDTH = 70.0
"""GB/s, between two channels of DDR4-3200 and of DDR5-5600."""
USUAL_GPU_BANDWIDTH = 500.0
USUAL_PCIE_BANDWIDTH = 15.75
"""GB/s: PCI Express 3.0 x16, or 4.0 x8."""
DISK_BANDWIDTH = 1.0
"""GB/s. Page faults draw far less from an SSD than it can give."""
TERAFLOPS_PER_BANDWIDTH: dict[Backend, float] = {
    "cuda": 0.2,
    "rocm": 0.15,
    "vulkan": 0.15,
    "metal": 0.035,
    "cpu": 0.018,
}


class Link(NamedTuple):
    """The way to a device and back."""

    seconds: float
    bytes_per_second: float


PCI_EXPRESS = Link(50e-6, USUAL_PCIE_BANDWIDTH * GIGA)
GIGABIT_NETWORK = Link(2e-3, 110e6)


class Rate(NamedTuple):
    costs: str
    """A key of COSTS."""
    bytes_per_second: float
    flops: float
    link: Link | None
    assumed: float | None
    """The usual GB/s that stands in, where the device's own is unknown."""
    beside_gpus: float = 0.0
    """For the host: how far its costs have moved to those of a CPU beside a GPU, from 0 to 1."""

    def costs_in(self, table: Mapping[str, Costs]) -> Costs:
        if not (moved := self.beside_gpus):
            return table[self.costs]
        pairs = zip(table[self.costs], table["cpu beside a gpu"], strict=True)
        return Costs._make([alone + moved * (beside - alone) for alone, beside in pairs])

    @property
    def seconds_per_byte(self) -> float:
        """For weights of a usual width, 5 bits."""
        costs = self.costs_in(COSTS)
        return (costs.weight_read + costs.unpack * 8 / 5) / self.bytes_per_second


def rates_of(machine: Machine, *, gpu_share: float = 0.5) -> tuple[Rate, ...]:
    """One for each of the machine's devices: the host is last. The GPUs read `gpu_share` of a token's weights."""
    return (*(_gpu_rate(gpu, machine) for gpu in machine.gpus), host_rate(machine, gpu_share))


def _gpu_rate(gpu: Device, machine: Machine) -> Rate:
    backend = gpu.backend or machine.backend
    known = gpu.bandwidth or (machine.host.bandwidth if gpu.unified else None)
    bandwidth = known or USUAL_GPU_BANDWIDTH
    link = bandwidth / 2 if gpu.unified else gpu.pcie_bandwidth or USUAL_PCIE_BANDWIDTH
    local = PCI_EXPRESS._replace(bytes_per_second=link * GIGA)
    return Rate(
        costs=backend,
        bytes_per_second=min(bandwidth, MOST_GPU_BANDWIDTH) * GIGA,
        flops=min(gpu.teraflops or bandwidth * TERAFLOPS_PER_BANDWIDTH[backend], MOST_TERAFLOPS) * TERA,
        link=GIGABIT_NETWORK if gpu.kind == "rpc" else local,
        assumed=None if known else bandwidth,
    )


def host_rate(machine: Machine, gpu_share: float) -> Rate:
    unified = [gpu for gpu in machine.gpus if gpu.unified and gpu.kind == "gpu"]
    known = machine.host.bandwidth or next((gpu.bandwidth for gpu in unified), None)
    bandwidth = known or USUAL_RAM_BANDWIDTH
    if unified:
        bandwidth = min(bandwidth * CPU_SHARE_OF_UNIFIED, MOST_CPU_BANDWIDTH_OF_UNIFIED)
    drawn = bandwidth - gpu_share * max(0.0, bandwidth - EASY_RAM_BANDWIDTH) / 2
    flops = (machine.host.teraflops or bandwidth * TERAFLOPS_PER_BANDWIDTH["cpu"]) * TERA
    return Rate("cpu", drawn * GIGA, flops, None, None if known else bandwidth, gpu_share)
