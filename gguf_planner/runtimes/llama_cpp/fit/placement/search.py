"""The search for a placement: arithmetic proposes a layout, the engine measures it, and the difference is learned."""

from collections.abc import Mapping

from gguf_planner.core.cancel import Cancel
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import overrides
from gguf_planner.runtimes.llama_cpp.fit.placement.arrange import Layout
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import Aim, Layouts, Leeway, Style, ledger_of
from gguf_planner.runtimes.llama_cpp.fit.placement.pace import Clock
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE, keep_in_ram, spell
from gguf_planner.runtimes.llama_cpp.fit.wishes import turn_in
from gguf_planner.runtimes.plan import Plan
from gguf_planner.runtimes.verdict import margin_for

Reserves = Mapping[int, int]
"""What each GPU holds besides layers: compute buffer, overhead, projector, draft."""

_WORTH_MEASURING = 0.988
"""Of a token's time with the best layout so far."""
_MOST_ROUNDS = 12
_FREE_ROUNDS = 3
"""After these, each GPU keeps the highest reserve seen, which ends any see-saw between layouts."""


class Search:
    """Finds a plan that leaves the margin free on every GPU. The flags must leave a GPU in use."""

    def __init__(self, problem: Problem, aim: Aim, cancel: Cancel, style: Style = "plain") -> None:
        self._problem, self._cancel = problem, cancel
        outline = problem.outline(problem.flags.set(args.GPU_LAYERS, args.ALL_LAYERS))
        self._ledger = ledger_of(problem, outline, aim, style)
        paces = Clock(problem, outline).paces(turn_in(problem, outline.context))
        self._layouts = Layouts(Leeway(problem, aim, margin_for(outline, problem.margin)), style, self._ledger, paces)
        self._least_reserves = {gpu: outline.devices[gpu].overhead or 0 for gpu in self._layouts.gpus}
        self._highest_reserves = self._least_reserves
        self._spare_idle_gpus = False
        self._one_copy = False

    def run(self, hint: Reserves | None = None) -> Plan | None:
        """`hint` is a guess at the reserves, which usually saves a measurement."""
        reserves = self._first_reserves(hint)
        best: tuple[float, Plan] | None = None
        tried: set[Flags] = set()
        for turn in range(_MOST_ROUNDS):
            self._cancel.check()
            seconds, layout = self._layouts.quickest(reserves) or (0.0, None)
            if layout is None or not layout.spans:
                break
            # One more layer brings its cache too, which those seconds leave out.
            if (
                best
                and seconds >= _WORTH_MEASURING * best[0]
                and layout.gpu_layers <= (best[1].estimate.gpu_layers or 0)
            ):
                break
            flags = self._spell(layout)
            if flags in tried:
                if best or reserves == self._highest_reserves:
                    break
                reserves = self._highest_reserves
                continue
            tried.add(flags)
            plan = self._problem.plan(flags)
            if not plan.verdict.crowded:
                best = (seconds, plan)
            reserves = self._learn(reserves, layout, plan)
            if turn >= _FREE_ROUNDS:
                reserves = self._highest_reserves
        return best[1] if best else None

    def least(self) -> Flags:
        """The typed flags with every tensor that may move in RAM: for the shortfall, where nothing fits."""
        placed = self._problem.outline(self._problem.flags).layers
        layers = [layer for layer in placed if layer.device in self._layouts.gpus]
        if not layers:
            return self._problem.flags
        start = layers[0].index
        ends = {layer.device: layer.index + 1 for layer in layers}
        spans = tuple(zip(ends, (start, *ends.values()), ends.values(), strict=False))
        return self._spell(Layout(spans, tuple(self._ledger.pieces.all_of(first, end) for _, first, end in spans)))

    def _first_reserves(self, hint: Reserves | None) -> dict[int, int]:
        """A hint may be too large, so it must not rule out a whole offload, which needs less compute, or a GPU."""
        least = self._least_reserves
        hinted = least | dict(hint or {})
        bare, guessed = self._layouts.quickest(least), self._layouts.quickest(hinted)
        is_safe = bare and guessed and len(bare[1].spans) == len(guessed[1].spans) and not self._stays_whole(least)
        return hinted if is_safe else least

    def _spell(self, layout: Layout) -> Flags:
        flags = spell(layout, self._ledger, self._problem, spare_idle_gpus=self._spare_idle_gpus)
        return keep_in_ram(flags, NO_PIPELINE) if self._one_copy and self._pipelines(layout, flags) else flags

    def _pipelines(self, layout: Layout, flags: Flags) -> bool:
        return len(layout.spans) > 1 and layout.gpu_layers == self._ledger.places and not overrides(flags)

    def _learn(self, reserves: dict[int, int], layout: Layout, plan: Plan) -> dict[int, int]:
        held = layout.held(self._ledger)
        learned = reserves | {gpu: plan.estimate.devices[gpu].peak - size for gpu, size in held.items()}
        self._highest_reserves = {gpu: max(size, self._highest_reserves[gpu]) for gpu, size in learned.items()}
        crowded = plan.verdict.crowded
        # A GPU with no layers still gets a driver context and, if it is first, copies of the weights in RAM.
        self._spare_idle_gpus |= any(gpu not in held for gpu in crowded)
        if crowded and self._pipelines(layout, plan.flags) and not self._stays_whole(learned):
            self._one_copy = True
            self._highest_reserves = learned = self._least_reserves
        return learned

    def _stays_whole(self, reserves: dict[int, int]) -> bool:
        found = self._layouts.quickest(reserves)
        return found is not None and self._layouts.is_whole(found[1])
