"""A result as text, with a small bar for each device."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gguf_planner.cli.bars import MARKS, drawn_bar
from gguf_planner.cli.output import CommandLine, Report, labelled, table
from gguf_planner.core.purpose import PURPOSES
from gguf_planner.core.units import MIB, format_size

if TYPE_CHECKING:
    from gguf_planner.planner.result import DeviceResult, QualityResult, Result, Suggestion
    from gguf_planner.runtimes.base import Feature, Runtime

_TERMS = ("weights", "context", "compute", "overhead")
_MOST_CONVERSIONS = 5


def plan_report(result: "Result", *, offers_fit: bool = False) -> Report:
    return Report(document=result.to_dict(), lines=_lines(result, offers_fit), notices=result.warnings)


def _lines(result: "Result", offers_fit: bool) -> Iterator[str]:
    model = result.model
    output = " + output" if _has(result, "gpu-layers") else ""  # which -ngl and the verdict count as one more
    facts = (
        model.quant,
        model.architecture,
        model.layers and f"{model.layers} layers{output}",
        format_size(model.bytes),
    )
    yield f"{model.name} ({', '.join(str(fact) for fact in facts if fact)})"
    yield result.verdict
    if not result.devices:
        return
    yield from _as_typed(result)
    yield ""
    heads = [f"{mark} {term}" for mark, term in zip(MARKS, (*_TERMS, "growth"), strict=False)]
    rows = [row for device in result.devices for row in _rows(device, has_pool=bool(result.pool))]
    yield from table([["MiB", "", *heads, "peak", "free", ""], *rows], "<<>>>>>>><")
    yield ""
    yield from _extras(result)
    yield from _offers(result, offers_fit)
    for server in result.rpc_servers:
        yield from ("", f"First, on {server.worker}:", CommandLine(server.command))
    for number, step in enumerate(result.steps, 1):
        yield from ("", f"{number}. {step.caption}", "", CommandLine(step.text))
    if result.command and not result.steps:
        yield ""
        if result.rpc_servers:
            yield f"Then, on {result.machine}:"
        yield from labelled(result.command, result.shell)


def _as_typed(result: "Result") -> Iterator[str]:
    typed = result.as_typed
    if typed and (typed.context, typed.gpu_layers, typed.verdict) != (
        result.context,
        result.gpu_layers,
        result.verdict,
    ):
        facts = [f"a context of {typed.context:,}"] if typed.context else []
        facts += [f"{typed.gpu_layers} GPU layers"] if _has(result, "gpu-layers") else []
        yield f"That is for the command below. Yours, as typed, takes {' and '.join(facts)}. {typed.verdict}"


def _has(result: "Result", feature: "Feature") -> bool:
    return result.runtime is not None and feature in _runtime(result).features


def _runtime(result: "Result") -> "Runtime":
    from gguf_planner.runtimes.registry import runtime_named

    return runtime_named(result.runtime or "")


def _rows(device: "DeviceResult", *, has_pool: bool) -> Iterator[list[str]]:
    """Under the RAM, what its growth is made of."""
    sizes = [*(getattr(device, term) for term in _TERMS), device.peak - device.total, device.peak, device.capacity]
    needed = (device.total if has_pool else device.peak) - device.on_demand
    over = f"{format_size(max(MIB, needed - (device.capacity or 0)))} {'from disk' if device.paged else 'over'}"
    word = {True: "fits" if device.total else "unused", False: over, None: "unknown"}[device.fits]
    yield [device.name, _bar(device), *map(_mib, sizes), word]
    if device.on_demand:
        yield ["", " needs no RAM", _mib(device.on_demand), *[""] * 7]
    for part in device.growth if device.kind == "host" else ():
        yield ["", f" {part.name.lower()}", *[""] * 4, "no limit" if part.unlimited else _mib(part.total), "", "", ""]


def _mib(size: int | None) -> str:
    return "-" if size is None else f"{size // MIB:,}"


def _bar(device: "DeviceResult") -> str:
    first, *rest = [device.total, 0, 0, 0] if device.weights is None else [getattr(device, t) or 0 for t in _TERMS]
    terms = [first - device.on_demand, *rest, device.peak - device.total]
    return drawn_bar(terms, device.capacity, is_over=device.fits is False)


def _extras(result: "Result") -> Iterator[str]:
    engine = "built-in engine" if result.engine == "python" else result.engine
    runtime = _runtime(result).title + (f" b{result.llama_build}" if result.llama_build else "")
    setting = f"Context {result.context:,}. " if result.context else ""
    yield f"{setting}Figures for {runtime}: {result.confidence}, by the {engine}."
    if result.llama_build_assumed:
        yield "No llama-server was found, so the newest build is assumed. Name yours with --llama-build."
    for device in result.devices:
        for part in device.parts:
            if terms := [f"{term} {format_size(size)}" for term in _TERMS[:3] if (size := getattr(part, term))]:
                yield f"{part.name} on {device.name}: {', '.join(terms)}."
    if pool := result.pool:
        yield (
            f"vLLM would reserve {format_size(pool.bytes)} of cache: {pool.tokens:,} tokens, "
            f"or {pool.sequences:.1f} sequences of full length."
        )
    if result.runs is not False:
        yield from _speed(result)
    yield from _users(result)
    if result.quality.band:
        yield f"Quality: {_band(result.quality)}. {result.quality.credit}"


def _speed(result: "Result") -> Iterator[str]:
    speed = result.speed
    rates = (("generating", speed.generate), ("reading a prompt", speed.prompt))
    if known := [f"{_round(rate)} tokens/s {doing}" for doing, rate in rates if rate]:
        each = " for each user" if result.users > 1 and speed.generate else ""
        cached = f"{speed.depth:,} tokens cached" if speed.depth else "an empty cache"
        depth = f", with {cached}" if speed.generate else ""
        yield f"About {known[0]}{each}{''.join(f' and {other}' for other in known[1:])}{depth}."
        if speed.drafted:
            yield f"With drafting, {_round(speed.drafted[0])} to {_round(speed.drafted[1])} tokens/s: prose to code."
        if speed.generate and speed.first_token and result.purpose:
            purpose = PURPOSES[result.purpose]
            turn = purpose.summary_within(result.context_per_user)
            yield f"{purpose.title}: first token in about {_round(speed.first_token)} s. {turn}"
    elif _has(result, "speed") and any(device.kind == "gpu" for device in result.devices):
        yield 'For tokens/s, name the GPU, as in --gpu "RTX 4090", or give --gpu-bandwidth.'


def _users(result: "Result") -> Iterator[str]:
    if result.most_users is not None and result.context_per_user:
        who = (
            "whose caches all stay on the GPU"
            if result.most_users_on_gpus
            else "that fit, their caches partly or wholly in RAM"
        )
        each = f", each at about {_round(rate)} tokens/s" if (rate := result.most_users_generate) else ""
        yield f"Users {who}, with {result.context_per_user:,} tokens each: at most {result.most_users}{each}."


def _round(figure: float) -> str:
    return f"{float(f'{figure:.2g}'):,g}"


def _band(quality: "QualityResult") -> str:
    return f"{'probably ' if quality.approximate else ''}{quality.band}"


def _figures(suggestion: "Suggestion") -> str:
    """A draft's own sentence has its range."""
    speed, quality = suggestion.speed, suggestion.quality
    rates = [] if suggestion.kind == "draft" else [_round(rate) for rate in speed.drafted or [speed.generate] if rate]
    figures = [f"{' to '.join(rates)} tokens/s"] if rates else []
    if speed.prompt and (suggestion.kind == "batch" or not speed.generate):
        figures.append(f"prompts at {_round(speed.prompt)} tokens/s")
    figures += [f"first token in {_round(speed.first_token)} s"] if speed.generate and speed.first_token else []
    figures += [f"quality {_band(quality)}"] if quality.band else []
    return f" ({', '.join(figures)})" if figures else ""


def _offers(result: "Result", offers_fit: bool) -> Iterator[str]:
    for suggestion in result.suggestions:
        yield from ("", f"{suggestion.sentence}{_figures(suggestion)}", f"  [{suggestion.flags}]")
    if offers_fit and result.fits is False and (result.command or result.shortfall):
        yield "Run `fit` in place of `estimate` to look for flags that do fit."
    if result.conversions:
        yield f"GGUF conversions, for llama.cpp: {', '.join(result.conversions[:_MOST_CONVERSIONS])}"
