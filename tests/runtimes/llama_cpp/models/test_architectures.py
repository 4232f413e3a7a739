"""What is said of a model that no row, or no block, quite fits."""

import logging
import random
from dataclasses import replace

import pytest
from support import standins

from gguf_planner.core.errors import PlannerError
from gguf_planner.runtimes.llama_cpp.graph.text import Architecture
from gguf_planner.runtimes.llama_cpp.models.architectures import rows_of
from tools.oracle import score

UNUSUAL = [
    "deepseek-v4-flash-q4_k_m",
    "deepseek-v4.1-flash-q4_k_m",
    "falcon-h1-7b-q4_k_m",
    "glm-5.3-flash-q4_k_m",
    "granite-switch-4.1-3b-q4_k_m",
    "inkling-2-mini-q4_k_m",
    "jamba-mini-1.7-q4_k_m",
    "kimi-k3.1-q4_0",
    "lfm3-1.7b-q8_0",
    "minimax-m3-q4_k_m",
    "mistral-large-4-q4_k_m",
    "nanbeige-4.2-3b-q4_k_m",
    "plamo-2-8b-q4_k_m",
    "qwen3.8-flash-next-q4_k_m",
    "rwkv6-finch-7b-q4_k_m",
    "rwkv7-2.9b-q5_k_m",
    "xing-4.0-29b-a4b-q4_k_m",
    "zaya1-8b-q4_k_m",
]


def plan(model, flags="-c 4096", build=12651):
    return score.estimate_case({"flags": flags, "build": build, "gpus": [None]}, model)


def renamed(name, architecture):
    model = standins.model(name)
    metadata = {key.replace(f"{model.architecture}.", f"{architecture}.", 1): v for key, v in model.metadata.items()}
    return replace(model, metadata=metadata | {"general.architecture": architecture})


@pytest.mark.parametrize("name", ["qwen3.5-9b-q4_k_m", "granite-4.0-h-micro-q4_k_m", "mamba-codestral-7b-q4_k_m"])
def test_an_unlisted_sibling_is_derived_from_its_tensors(name):
    known, sibling = plan(standins.model(name)), plan(renamed(name, "sibling"))
    assert sibling.confidence == "derived"
    assert [use.context for use in sibling.devices] == [use.context for use in known.devices]
    assert sibling.gpus[0].compute == pytest.approx(known.gpus[0].compute, rel=0.05)


def test_known_tensors_in_an_architecture_that_is_not_modelled_are_rough():
    estimate = plan(renamed("llama-3.2-1b-q8_0", "refact"))
    assert estimate.confidence == "rough"
    assert "refact architecture is not modelled" in estimate.notes[0]


def test_an_indexer_in_an_unlisted_architecture_is_rough():
    estimate = plan(renamed("glm-5-q4_k_m", "sibling"))
    assert estimate.confidence == "rough"
    assert "indexer" in estimate.notes[0]


def test_a_recurrent_state_follows_the_slots_and_not_the_context():
    def context(flags):
        return plan(standins.model("rwkv7-2.9b-q5_k_m"), flags).gpus[0].context

    assert context("-c 65536 -np 3") == context("-c 2048 -np 3") == 3 * context("-c 2048 -np 1") > 0


def test_vulkan_does_not_borrow_experts_that_are_too_large_for_it():
    name, flags = "inkling-2-small-q4_k_m", "-c 4096 -fa on -np 4 -ngl 999 --cpu-moe"
    experts = standins.model(name).tensors["blk.0.ffn_gate_up_exps.weight"].bytes
    assert experts > 1 << 32 and plan(standins.model(name), flags).gpus[0].compute < experts


def test_each_loop_adds_a_cache_and_no_weights():
    def gpu(loops):
        model = standins.model("nanbeige-4.2-3b-q4_k_m")
        return plan(replace(model, metadata={**model.metadata, "nanbeige.num_loops": loops})).gpus[0]

    assert (gpu(3).weights, gpu(3).context) == (gpu(1).weights, 3 * gpu(1).context)
    with pytest.raises(PlannerError, match="more than the 512 layers"):
        gpu(2**32 - 1)


@pytest.mark.parametrize(
    ("build", "flags", "aborts"),
    [
        (12651, "-ctk q8_0 -ctv q8_0", True),
        (12651, "-ctk q4_0 -ctv q4_0 -np 1 -ngl 0", True),
        (12651, "-ctk q8_0", False),
        (9222, "-ctk q8_0 -ctv q8_0", False),
        (9222, "-ctk q8_0 -ctv q8_0 -np 2", True),
    ],
)
def test_a_graph_that_outgrows_the_schedulers_table_is_refused(build, flags, aborts):
    found = plan(standins.model("phi-4-q4_k_m"), f"-c 8192 {flags}", build)
    assert ("room for 2053" in (found.refusal or "")) == aborts
    assert found.confidence == "measured"


def test_a_missing_tensor_is_rough_and_logged(caplog):
    model = standins.model("llama-3.2-1b-q8_0")
    tensors = {name: tensor for name, tensor in model.tensors.items() if "attn_k." not in name}
    with caplog.at_level(logging.INFO):
        assert plan(replace(model, tensors=tensors)).confidence == "rough"
    assert "no attn_k tensor" in caplog.text


@pytest.mark.parametrize("fault", [KeyError, IndexError, ValueError])
def test_a_fault_in_a_block_is_not_blamed_on_the_header(fault, monkeypatch):
    def faulty(g, layer, x):
        raise fault

    monkeypatch.setitem(rows_of("others"), name := f"faulty-{fault.__name__}", Architecture(layer=faulty))
    with pytest.raises(fault):
        plan(renamed("llama-3.2-1b-q8_0", name))


@pytest.mark.parametrize("name", UNUSUAL)
def test_a_damaged_header_gets_an_answer_or_a_sentence(name):
    model, rng = standins.model(name), random.Random(name)
    keys = [key for key in model.metadata if key.startswith(model.architecture)]
    answered = 0
    for _ in range(6):
        metadata = {
            **model.metadata,
            **{key: rng.choice([0, 1, 7, 2**32 - 1, "", (3,)]) for key in rng.sample(keys, 2)},
        }
        tensors = dict(model.tensors)
        lost, bent = rng.sample(sorted(tensors), 2)
        tensors[bent] = tensors[bent]._replace(shape=rng.choice([(), (1,), (0, 0), (3, 5, 7, 9)]))
        del tensors[lost]
        try:
            estimate = plan(replace(model, metadata=metadata, tensors=tensors), "-c 4096 -np 1 -ngl 9")
        except PlannerError:
            continue
        answered += 1
        assert min(min(use.weights, use.context, use.compute) for use in estimate.devices) >= 0
    assert answered
