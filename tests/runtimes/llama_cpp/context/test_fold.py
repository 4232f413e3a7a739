import gc
import random
import shlex
import weakref
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import engine, standins

from gguf_planner.core.machine import BACKENDS
from gguf_planner.ggml.fold import Likeness, fold
from gguf_planner.runtimes.llama_cpp.context import traces
from gguf_planner.runtimes.llama_cpp.context.compute import (
    compute,
    forget_replays,
    graph_params,
    replay_for,
    scheduler_for,
)
from tools.oracle import record

MODELS = [
    engine.LLAMA,
    "bge-m3-f16",
    "command-r-08-2024-q4_k_m",
    "gemma-3-27b-q4_k_m",
    "gemma-3n-e4b-q4_k_m",
    "gemma-4-e4b-q4_k_m",
    "glm-4.7-flash-q4_k_m",
    "gpt-oss-20b-mxfp4",
    "lfm2-1.2b-q8_0",
    "mamba-2.8b-q8_0",
    "nemotron-3-nano-30b-a3b-q4_k_m",
    "qwen3-vl-8b-q8_0",
    "qwen3.5-35b-a3b-q4_k_m",
    "rwkv7-2.9b-q5_k_m",
]
EXTRAS = ["", "", "-nkvo", "--no-op-offload", "-ot ffn_up=CPU", r"-ot 'blk\.1\d\.=CPU'"]


def alike(kinds):
    return [Likeness(kind, kind, kind, kind) for kind in kinds]


def test_a_long_run_of_one_kind_needs_its_ends_and_one_middle():
    folded = fold(alike("A" * 80))
    assert folded.kept == (0, 1, 79)
    assert folded.script == (0, *[1] * 78, 2)


@given(st.lists(st.sampled_from("AAAB"), min_size=1, max_size=60), st.booleans())
def test_each_layer_is_played_by_one_with_the_same_neighbours(kinds, reads_early):
    folded = fold(alike(kinds), reads_early=reads_early)
    whole, short = [None, *kinds, None], [None, *(kinds[index] for index in folded.kept), None]
    assert len(folded.script) == len(kinds)
    for index, number in enumerate(folded.script):
        assert short[number : number + 3] == whole[index : index + 3]


def allocations(parts, *, folded):
    """Each layer's own, which the buffers' sizes may hide."""
    replay = replay_for(graph_params(*parts), scheduler_for(*parts[1:]), folded).replay
    return [
        [
            (layer, segment.routine((1,) * len(segment.places), (1,) * len(segment.borrowing), 1).events)
            for layer, segment in device
        ]
        for device in replay._layers
    ]


@pytest.mark.parametrize("name", MODELS)
def test_the_folded_replay_agrees_with_the_plain_one_to_the_byte(name):
    chance, description = random.Random(name), standins.description(name)
    for _ in range(8):
        gpus, words = record.draw(description, chance)
        backend, build = chance.choice(BACKENDS[:4]), chance.choice([9222, 12651])
        flags = f"{shlex.join(words)} {chance.choice(EXTRAS)}"
        load = engine.load(name, flags, gpus, backend, build)
        parts = (load.inventory, load.placement, load.cparams, engine.machine(gpus, backend))
        assert compute(*parts) == compute(*parts, folded=False), (flags, backend, build)
        assert allocations(parts, folded=True) == allocations(parts, folded=False), (flags, backend, build)


@pytest.mark.parametrize(
    ("name", "flags", "gpus", "build"),
    [
        ("minimax-m1-q4_k_m", "", 1, 12651),  # the last state is loaded during the layer before
        ("qwen3-next-80b-a3b-q4_k_m", r"-ngl 44 -np 1 -ot '[13579]\.ffn_.*=CPU'", 1, 12651),
        ("k-exaone-236b-a23b-q4_k_m", r"-ot '[13579]\.ffn_.*=CPU'", 1, 12651),  # an input is copied two layers early
        ("granite-4.0-h-tiny-q8_0", r"-ngl 27 -np 1 --no-op-offload -ot '[13579]\.ffn_.*=CPU'", 3, 12651),
        ("glm-5.2-q4_k_m", "-ngl 2", 1, 12651),  # a layer reads what its neighbour's indexer chose
        ("embeddinggemma-2-q8_0", "-fa off -ub 128", 2, 7880),  # the layers' inputs are made on the last GPU
    ],
)
def test_what_a_layer_does_during_anothers_turn_is_not_folded_away(name, flags, gpus, build):
    load = engine.load(name, flags, gpus, "cuda", build)
    parts = (load.inventory, load.placement, load.cparams, engine.machine(gpus))
    assert allocations(parts, folded=True) == allocations(parts, folded=False)


def test_layers_that_differ_only_in_their_attention_need_not_be_built_in_every_order(graphs):
    engine.estimate("gemma-4-12b-q4_k_m", "-ngl 24")
    assert max(node.layer for node in graphs[0].nodes) < 16


def halved(model):
    """Another quant: the same shapes, and half the bytes."""
    return replace(model, tensors={name: t._replace(bytes=t.bytes // 2) for name, t in reversed(model.tensors.items())})


def test_quants_share_a_replay_but_copy_their_own_weights():
    model, flags = standins.model("qwen3-30b-a3b-q4_k_m"), "--cpu-moe"
    forget_replays()
    large, small = (engine.estimate(quant, flags).gpus[0].compute for quant in (model, halved(model)))
    assert replay_for.cache_info().misses == 1
    assert small < large
    forget_replays()
    assert engine.estimate(halved(model), flags).gpus[0].compute == small


@pytest.fixture
def graphs(monkeypatch):
    """The graphs that the engine builds from here on."""
    built, build_graph = [], traces.build_graph
    monkeypatch.setattr(traces, "build_graph", lambda *parts: built.append(build_graph(*parts)) or built[-1])
    forget_replays()
    return built


def test_layer_counts_share_a_trace(graphs):
    for layers in range(10, 20):
        engine.estimate(engine.LLAMA, f"-ngl {layers}")
    assert (replay_for.cache_info().misses, len(graphs)) == (10, 1)


def test_context_lengths_share_a_trace(graphs):
    sizes = {engine.estimate(engine.LLAMA, f"-c {4096 * n} -fa off").gpus[0].compute for n in range(1, 9)}
    assert (len(sizes), len(graphs)) == (8, 1)


def test_slots_and_a_served_batch_share_the_loads_trace(graphs):
    for slots in ("", "-np 1"):
        estimate = engine.estimate("qwen3-30b-a3b-q4_k_m", f"--n-cpu-moe 10 {slots}", backend="cuda", build=9222)
        assert estimate.gpus[0].peak > estimate.gpus[0].total
    assert (replay_for.cache_info().misses, len(graphs)) == (3, 1)


def test_a_context_whose_scores_outgrow_the_backend_gets_its_own_trace(graphs):
    short, long = (engine.estimate(engine.LLAMA, f"-c {n} -fa off", backend="vulkan") for n in (8192, 131072))
    assert len(graphs) == 2
    assert short.host.compute < 4 << 30 < long.host.compute


@pytest.mark.parametrize("name", MODELS)
def test_a_trace_of_another_context_length_gives_the_same_bytes(name):
    chance, description = random.Random(name), standins.description(name)
    for _ in range(3):
        gpus, words = record.draw(description, chance)
        options = (gpus, chance.choice(BACKENDS[:4]), chance.choice([9222, 12651]))
        contexts = chance.sample([4096, 5000, 32768, 262144], 2)
        lines = [f"{shlex.join(words)} -ctv f16 -ctk f16 -c {context}" for context in contexts]
        _, reused = (engine.estimate(name, line, *options) for line in lines)
        forget_replays()
        assert reused == engine.estimate(name, lines[1], *options), (lines, options)


def test_no_cache_keeps_a_model_alive():
    model = halved(standins.model(engine.LLAMA))
    engine.estimate(model, "-ngl 10 -ot attn=CPU")
    reference = weakref.ref(model)
    assert gc.isenabled()
    del model
    gc.collect()
    assert reference() is None
