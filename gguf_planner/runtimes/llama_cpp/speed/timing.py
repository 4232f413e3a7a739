"""The speeds and waits that users feel, for one placed model. Making a Timing is the cost: each question is cheap."""

from gguf_planner.core.frozen import frozen
from gguf_planner.core.machine import Calibration, Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Model
from gguf_planner.core.purpose import Turn
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.growth import rereads
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.llama_cpp.speed.placed import run_of
from gguf_planner.runtimes.llama_cpp.speed.rates import DISK_BANDWIDTH, USUAL_PCIE_BANDWIDTH
from gguf_planner.runtimes.llama_cpp.speed.run import Pass, Run


@frozen
class Timing:
    """`users` are conversations that generate at once, each at the same depth. Drafting is left out."""

    run: Run
    machine: Machine
    flags: Flags
    generates: bool
    """False for a model that only embeds or reranks."""
    rereads: bool = False
    """What was cached before a turn is read again."""

    def generate(self, depth: float = 0, users: int = 1) -> float:
        """Tokens a second, for each user."""
        together = max(1, min(users, self.run.micro_batch))
        seconds = self.run.seconds(Pass(together, depth, together)) * max(1, users) / together
        return self._calibration.generate / seconds

    def prompt(self, depth: float = 0) -> float:
        """Tokens a second that a long prompt is read at, as it passes this depth."""
        return self._calibration.prompt * self.run.batch / self.run.prompt_seconds(self.run.batch, depth)

    def prompt_seconds(self, tokens: int, depth: int = 0) -> float:
        """A prompt meets, on average, half of itself in the cache."""
        return self.run.prompt_seconds(tokens, depth + tokens / 2) / self._calibration.prompt

    def first_token(self, turn: Turn) -> float:
        """Seconds, on a server that is otherwise idle."""
        last = 1 / self.generate(turn.depth + turn.prompt) if self.generates else 0.0
        return self._reading_seconds(turn) + last

    def turn_seconds(self, turn: Turn, users: int = 1, writing: float | None = None) -> float:
        """When every user asks at once, so that each also waits while the others' prompts are read."""
        writing = self.writing_seconds(turn, users) if writing is None else writing
        return max(1, users) * self._reading_seconds(turn) + writing

    def writing_seconds(self, turn: Turn, users: int) -> float:
        if not (self.generates and turn.generated):
            return 0.0
        return turn.generated / self.generate(turn.depth + turn.prompt + turn.generated / 2, users)

    def embeddings(self, length: int, slots: int = 1) -> float:
        """Inputs of `length` tokens a second, with every slot kept busy. A micro-batch takes only whole inputs."""
        length = max(1, length)
        together = max(1, min(slots, self.run.micro_batch // length))
        return self._calibration.prompt * together / self.run.prompt_seconds(together * length, length)

    @property
    def guessed(self) -> bool:
        """A GPU of this machine is in use and its bandwidth is unknown: good to compare plans by, not to show."""
        return any(self.run.rates[i].assumed and self.machine.devices[i].kind == "gpu" for i in self.run.busy)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Sentences that name each figure that had to be assumed."""
        run, devices = self.run, self.machine.devices
        sentences = [
            Message(
                "Speed assumes {bandwidth:.0f} GB/s for {device}, whose bandwidth is unknown.",
                bandwidth=run.rates[index].assumed,
                device=devices[index].name,
            )
            for index in run.busy
            if run.rates[index].assumed
        ]
        gpu = devices[run.offloads_to] if run.offloads_to is not None and len(devices) - 1 in run.busy else None
        if gpu and not gpu.unified and not gpu.pcie_bandwidth:
            sentences.append(
                Message(
                    "Prompt speed assumes a PCI Express link of {bandwidth:.0f} GB/s to {device}.",
                    bandwidth=USUAL_PCIE_BANDWIDTH,
                    device=gpu.name,
                )
            )
        if run.paged_share:
            sentences.append(
                Message(
                    "Speed assumes that the weights which do not fit in RAM are read from an SSD at {rate:.0f} GB/s.",
                    rate=DISK_BANDWIDTH,
                )
            )
        if any(devices[index].kind == "rpc" for index in run.busy):
            sentences.append(Message("Speed assumes a wired 1 Gbit/s network to each RPC device."))
        if any(flag in self.flags for flag in (args.SPEC_TYPE, args.DRAFT_MODEL, args.DRAFT_HF_REPO)):
            sentences.append(Message("Speed leaves out what drafting gains, which depends on the text."))
        if self.flags[args.SPLIT_MODE] == "tensor":
            sentences.append(Message("Speed assumes that the GPUs share each layer evenly, over PCI Express."))
        return tuple(sentences)

    def _reading_seconds(self, turn: Turn) -> float:
        return self.prompt_seconds(turn.filled) if self.rereads else self.prompt_seconds(turn.prompt, turn.depth)

    @property
    def _calibration(self) -> Calibration:
        return self.machine.calibration or _UNCALIBRATED


_UNCALIBRATED = Calibration()


def timing_of(model: Model, estimate: Estimate, machine: Machine, flags: Flags) -> Timing | None:
    """None where the estimate has no layers or would not load, or the timing would be `guessed`."""
    if estimate.refusal:
        return None
    timing = any_timing_of(model, estimate, machine, flags)
    return None if timing is None or timing.guessed else timing


def any_timing_of(model: Model, estimate: Estimate, machine: Machine, flags: Flags) -> Timing | None:
    run = run_of(model, estimate, machine, flags)
    if run is None:
        return None
    generates = reads_of(model).generates and not (flags[args.EMBEDDINGS] or flags[args.RERANKING])
    return Timing(run=run, machine=machine, flags=flags, generates=generates, rereads=rereads(estimate, flags))
