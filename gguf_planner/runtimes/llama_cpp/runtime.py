"""llama.cpp as a runtime."""

from collections.abc import Sequence

from gguf_planner.core.cancel import NEVER, Cancel
from gguf_planner.core.frozen import replace
from gguf_planner.core.machine import Machine
from gguf_planner.core.message import Message
from gguf_planner.core.model import Model
from gguf_planner.core.quality import Quality
from gguf_planner.core.usage import Estimate
from gguf_planner.flags.flags import Flags
from gguf_planner.flags.shells import Shell
from gguf_planner.runtimes.base import ContextWish, Control, Problem, Runtime
from gguf_planner.runtimes.commands import Target
from gguf_planner.runtimes.grid import Quant, RowMaker
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.meaning import moved_kind
from gguf_planner.runtimes.llama_cpp.args.translate import render, translate
from gguf_planner.runtimes.llama_cpp.command import llama_server
from gguf_planner.runtimes.llama_cpp.fit import modes
from gguf_planner.runtimes.llama_cpp.fit.explicit import explicit_flags, types_layers
from gguf_planner.runtimes.plan import Crowd, Mode, Plan, Speed, Trade, Usable

_CACHE_TYPES = ("bf16", "q8_0", "q5_1", "q5_0", "q4_1", "q4_0", "iq4_nl")
_MOST_LAYERS_OFFERED = 1024


class LlamaCpp(Runtime):
    name = title = "llama.cpp"
    program = "llama-server"
    kinds = ("model", "projector", "adapter", "imatrix")
    features = frozenset({"context", "gpu-layers", "grid", "speed", "rpc", "verify", "gguf-parser", "serve"})
    key_variable = args.KEY_VARIABLE
    length_flags = (args.CONTEXT,)
    machine_flags = (args.RPC, args.MMPROJ_DEVICE, args.DRAFT_DEVICES)

    def own_flags(self, typed: Flags) -> Flags:
        flags = super().own_flags(typed)
        is_blind = flags[args.LANGUAGE_MODEL_ONLY] or flags[args.MMPROJ_AUTO] is False
        return flags.without(args.MMPROJ, args.MMPROJ_URL) if is_blind else flags

    def estimate(self, problem: Problem, flags: Flags) -> Estimate:
        from gguf_planner.runtimes.llama_cpp import engine, loadable

        found = engine.estimate(problem.model_set, _served(problem, flags), problem.machine, problem.build)
        return loadable.with_file_faults(problem, replace(found, moved=moved_kind(flags)))

    def outline(self, problem: Problem, flags: Flags) -> Estimate:
        from gguf_planner.runtimes.llama_cpp import engine, loadable

        found = engine.outline(problem.model_set, _served(problem, flags), problem.machine, problem.build)
        return loadable.with_file_faults(problem, replace(found, moved=moved_kind(flags)))

    def prepared(self, problem: Problem) -> Problem:
        from gguf_planner.runtimes.llama_cpp import loadable

        return loadable.prepared(problem)

    def steered(self, problem: Problem, flags: Flags, plan: Plan) -> Plan:
        from gguf_planner.runtimes.llama_cpp import loadable

        return loadable.steered(problem, flags, plan)

    def explicit(self, problem: Problem, flags: Flags, estimate: Estimate) -> Flags:
        return explicit_flags(_served(problem, flags), estimate, problem.machine)

    def bounded(self, problem: Problem, flags: Flags, estimate: Estimate) -> tuple[Flags, Estimate]:
        from gguf_planner.runtimes.llama_cpp.fit.bounds import within_ram

        return within_ram(problem, flags, estimate)

    def typed_mode(self, problem: Problem) -> Mode:
        return modes.typed_mode(problem)

    def is_placed(self, problem: Problem) -> bool:
        """Choosing GPUs or their shares still leaves open how much goes on them."""
        return types_layers(problem.flags) or super().is_placed(problem)

    def plan(self, problem: Problem, mode: Mode | None = None, cancel: Cancel = NEVER) -> Plan:
        return modes.plan_mode(problem, mode, cancel)

    def fit(self, problem: Problem, context: ContextWish = None, cancel: Cancel = NEVER) -> Plan:
        from gguf_planner.runtimes.llama_cpp.fit import best

        return best.fit(problem, context, cancel)

    def controls(self, model: Model | None, machine: Machine | None) -> Sequence[Control]:
        from gguf_planner.runtimes.llama_cpp.quality.cache import harmless_caches

        caches = [(kind, kind) for kind in harmless_caches(model, _CACHE_TYPES)]
        most = min(((model and model.layers) or 0) + 1, _MOST_LAYERS_OFFERED)
        layers = [(Message("All"), args.ALL_LAYERS), *((str(count), count) for count in range(most, -1, -1))]
        return (
            Control(Message("Cache"), (args.CACHE_TYPE_K, args.CACHE_TYPE_V), "f16", caches),
            Control(Message("GPU layers"), (args.GPU_LAYERS,), Message("Auto"), layers),
        )

    def flags_text(self, flags: Flags, build: int) -> str:
        return render(flags, build)

    def accepted(self, flags: Flags, build: int) -> Flags:
        return translate(flags.without_role("model"), build)

    def command(self, problem: Problem, plan: Plan, target: Target, shell: Shell) -> str:
        return llama_server(target, plan.flags, problem.build, shell)

    def speed(self, problem: Problem, plan: Plan) -> Speed | None:
        from gguf_planner.runtimes.llama_cpp.speed.predict import speed_of

        return speed_of(problem, plan)

    def quality(self, problem: Problem, flags: Flags, quant: Quant | None = None) -> Quality | None:
        from gguf_planner.runtimes.llama_cpp.quality.planned import planned_quality

        return planned_quality(problem, flags, quant)

    def quant_quality(self, quant: Quant, name: str, sibling: Model | None = None) -> Quality | None:
        from gguf_planner.runtimes.llama_cpp.quality.planned import quant_quality

        return quant_quality(quant, name, sibling)

    def most_users(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Crowd | None:
        from gguf_planner.runtimes.llama_cpp.advice.users import most_users

        return most_users(problem, plan, cancel)

    def correction(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> Trade | None:
        from gguf_planner.runtimes.llama_cpp.advice.correction import correction

        return correction(problem, plan if plan.estimate.layers else problem.plan(plan.flags), cancel)

    def trades(
        self, problem: Problem, plan: Plan, quants: Sequence[Quant] = (), cancel: Cancel = NEVER
    ) -> tuple[Trade, ...]:
        from gguf_planner.runtimes.llama_cpp.advice.trades import trades

        return trades(problem, plan if plan.estimate.layers else problem.plan(plan.flags), quants, cancel)

    def usable(self, problem: Problem, plan: Plan) -> Usable:
        from gguf_planner.runtimes.llama_cpp.advice.usable import usable

        return usable(problem, plan)

    def ways_out(self, problem: Problem, plan: Plan, cancel: Cancel = NEVER) -> tuple[Trade, ...]:
        from gguf_planner.runtimes.llama_cpp.advice.usable import ways_out

        return ways_out(problem, plan, cancel)

    def without_implied(self, problem: Problem, flags: Flags) -> Flags:
        from gguf_planner.runtimes.llama_cpp.serving import without_implied

        return without_implied(problem, flags)

    def as_typed(self, problem: Problem, cancel: Cancel = NEVER) -> Plan:
        from gguf_planner.runtimes.llama_cpp.fit.server_fit import server_fit

        is_settled = args.CONTEXT in problem.flags and types_layers(problem.flags)
        return problem.plan(problem.flags) if is_settled else server_fit(problem, cancel)

    def grid(self, problem: Problem, contexts: Sequence[int] | None = None) -> RowMaker:
        from gguf_planner.runtimes.llama_cpp.advice.grid import Grid

        return Grid(problem, contexts)


def _served(problem: Problem, flags: Flags) -> Flags:
    from gguf_planner.runtimes.llama_cpp.serving import served

    return served(problem, flags)
