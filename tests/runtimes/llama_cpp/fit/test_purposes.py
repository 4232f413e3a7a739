from dataclasses import replace

import pytest
from support import standins
from support.command_line import ask
from support.problems import DENSE, MIXTURE, SMALL, gpu, machine, problem

import gguf_planner
from gguf_planner.core.errors import UsageError
from gguf_planner.core.purpose import AGENT, DOCUMENTS, PURPOSES, Turn
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.advice.quants import with_quant
from gguf_planner.runtimes.llama_cpp.args.meaning import load_mode
from gguf_planner.runtimes.llama_cpp.args.translate import render
from gguf_planner.runtimes.llama_cpp.fit.best import fit
from gguf_planner.runtimes.llama_cpp.fit.placement.layouts import shunned_starts
from tools.benchmark import exhaustive

HYBRID = "qwen3.5-35b-a3b-q4_k_m"
RTX_4080 = "--gpu=RTX 4080", "--ram=64", "--os=linux"


@pytest.fixture
def written(tmp_path):
    return lambda name: standins.write(name, tmp_path / name / "model.gguf")


@pytest.mark.parametrize("case", list(exhaustive.cases(4, seed=3)), ids=lambda case: case.model)
def test_no_other_flags_are_over_three_percent_quicker(case):
    ratio, is_in_the_grid = exhaustive.compare(case)
    assert ratio <= exhaustive.TOLERANCE
    assert is_in_the_grid


@pytest.mark.parametrize(
    ("name", "gib", "backend", "purpose", "flags", "context"),
    [
        ("granite-3.1-3b-a800m-q8_0", 5.3, "cuda", "chat", "", 65536),  # whole layers go, and their caches with them
        ("deepseek-coder-v2-lite-legacy-q8_0", 13.6, "cuda", "documents", "-ctk q8_0 -ctv q8_0", 8192),
        ("plamo-2-8b-q4_k_m", 4, "cuda", "chat", "", 131072),  # every other cut turns flash attention off
        ("jamba-mini-1.7-q4_k_m", 5.5, "cuda", "documents", "", 131072),  # as would its sample's
        ("granite-4.0-h-tiny-q8_0", 1.88, "cuda", "documents", "", 131072),  # its larger micro-batches fit nowhere
        ("flint-q4_k_m", 14.64, "cuda", "agent", "", 65536),  # one slot makes room for a larger micro-batch
        ("inkling-2-small-q4_k_m", 242, "vulkan", "chat", "", 8192),  # its largest experts are in RAM already
        ("minicpm3-4b-q4_k_m", 3, "cuda", "documents", "", 32768),  # no scores, with only the output on the GPU
    ],
)
def test_nor_for_unusual_models(name, gib, backend, purpose, flags, context):
    asked = problem(name, machine(gpu(gib, 700), ram=1000, backend=backend), flags, purpose=PURPOSES[purpose])
    plan = fit(asked, context)
    ours = exhaustive.seconds(asked, plan.flags, plan)
    assert exhaustive.search(asked, context, ours / exhaustive.TOLERANCE)[1] is None


def test_a_hopeful_sample_rules_out_no_smaller_micro_batch():
    asked = problem("granite-swash-2b-q8_0", machine(gpu(1.94, 700), ram=1000))
    halved = with_quant(asked, Quant(name="IQ4_XS", bytes=asked.model_set.model.file_bytes // 2))
    assert fit(halved, 131072).flags[args.UBATCH] == 256


def test_one_gpu_is_not_charged_for_the_copies_that_a_pipeline_needs():
    case = exhaustive.Case("muse-glimmer-30b-q4_k_m", ("RTX 5060 Ti 16GB", "RTX 4090"), 128, "agent", 1, "-fa off")
    assert fit(case.problem()).flags[args.SPLIT_MODE] == "none"


def test_a_pipeline_is_kept_where_its_copies_fit_after_all():
    case = exhaustive.Case("jamba-mini-1.7-q4_k_m", ("RTX 3090", "RTX 4080"), 48, "documents", 2)
    assert args.OVERRIDE_TENSOR not in fit(case.problem()).flags


def test_no_slot_is_given_up_for_nothing():
    plan = fit(problem("gpt-oss-20b-mxfp4", machine(7.2), "--no-op-offload", purpose=DOCUMENTS), 8192)
    assert plan.verdict.comfortable and args.PARALLEL not in plan.flags


def test_one_placements_holes_are_not_taken_for_every_placements():
    plan = fit(problem("olmoe-1b-7b-q4_k_m", machine(3.7), "-ub 256"), 8192)
    assert (plan.flags[args.N_CPU_MOE], plan.flags[args.OVERRIDE_TENSOR]) == (10, None)


def test_a_coding_agent_gets_a_large_micro_batch_and_a_chat_is_offered_one(written):
    path = written(HYBRID)
    agent = ask("fit", path, "--context=128k", "--purpose=agent", *RTX_4080)
    plain = ask("estimate", path, "--flags=-c 131072", "--offload=partial", "--purpose=agent", *RTX_4080)
    assert "-ub 2048" in agent["flags"] or "-ub 4096 -b 4096" in agent["flags"]  # their turns are within 2%
    assert (agent["purpose"], agent["users"], agent["fits"]) == ("agent", 1, True)
    assert agent["speed"]["first_token"] < plain["speed"]["first_token"] / 2.5
    assert plain["suggestions"][0]["flags"] == agent["flags"]
    chat = ask("fit", path, "--context=128k", *RTX_4080)
    [offer] = [each for each in chat["suggestions"] if "-ub 4096" in each["flags"]]
    assert offer["speed"]["prompt"] > 2 * chat["speed"]["prompt"]
    assert offer["quality"]["band"] == chat["quality"]["band"] == "good"


def test_the_longest_context_of_a_mixture_moves_experts_and_keeps_the_cache():
    plan = fit(problem(HYBRID, machine(15.5)), "max")
    assert (plan.estimate.context, plan.estimate.gpu_layers, plan.verdict.comfortable) == (262144, 41, True)
    assert plan.estimate.host.context == 0


def test_a_model_that_fits_gets_no_flag_that_gains_little():
    assert render(fit(problem(SMALL, machine(24))).flags) == "-c 8192 -ngl 33"
    assert fit(problem(SMALL, machine(24), purpose=DOCUMENTS)).estimate.context == 32768
    assert fit(problem(DENSE, machine(80), purpose=AGENT)).estimate.context == 40960


@pytest.mark.parametrize(
    ("ram", "os", "flags", "mode"),
    [
        (64, "linux", "", "none"),
        (14, "linux", "", "auto"),
        (24, "windows", "", "auto"),
        (64, "linux", "--mmap", "mmap"),
    ],
)
def test_weights_are_pinned_only_where_they_surely_fit(ram, os, flags, mode):
    plan = fit(problem(MIXTURE, replace(machine(8, ram=ram), os=os), f"-c 16384 {flags}", purpose=AGENT))
    assert (load_mode(plan.flags), plan.verdict.fits) == (mode, True)


def test_the_gpu_with_the_wider_link_goes_first_for_long_prompts():
    on = machine(gpu(8, pcie_bandwidth=4), gpu(8, pcie_bandwidth=32))
    assert fit(problem(MIXTURE, on, purpose=DOCUMENTS)).flags[args.DEVICES] == ("CUDA1", "CUDA0")


def test_one_slot_is_taken_where_each_has_a_window_and_room_is_short():
    assert fit(problem("gemma-3-27b-q4_k_m", machine(16))).flags[args.PARALLEL] == 1
    assert args.PARALLEL not in fit(problem("gemma-3-27b-q4_k_m", machine(32))).flags


def test_each_user_has_the_context_asked_for_and_a_share_of_the_speed(written):
    path = written(SMALL)
    one, four = (ask("fit", path, "--context=16k", f"--users={users}", *RTX_4080) for users in (1, 4))
    assert (four["context"], four["context_per_user"], four["users"]) == (65536, 16384, 4)
    assert one["speed"]["generate"] / 4 < four["speed"]["generate"] < one["speed"]["generate"]
    most = four["most_users"]
    full, over = (ask("fit", path, "--context=16k", f"--users={users}", *RTX_4080) for users in (most, most + 1))
    assert full["gpu_layers"] == 33 and "RAM" not in full["verdict"]
    assert "RAM" in over["verdict"] or over["gpu_layers"] < 33


def test_an_estimate_keeps_its_defaults_unless_a_purpose_is_named(written):
    path = written(SMALL)
    plain, agent = (
        gguf_planner.estimate(path, gpus=["RTX 4090"], ram="64GiB", purpose=name) for name in (None, "agent")
    )
    assert (plain.context, plain.speed.depth, plain.suggestions) == (8192, 0, ())
    assert (agent.context, agent.speed.depth) == (65536, 40000)


def test_a_model_that_embeds_has_that_purpose(written):
    result = ask("fit", written("bge-m3-f16"), *RTX_4080)
    assert (result["purpose"], result["speed"]["generate"]) == ("embeddings", None)
    assert "--embeddings" in ask("fit", written(SMALL), "--purpose=embeddings", *RTX_4080)["flags"]


def test_a_models_own_mtp_is_offered_with_a_range(written):
    result = ask("fit", written("qwen3.6-35b-a3b-mtp-q6_k"), "--gpu=RTX 5090", "--ram=64")
    [draft] = [each for each in result["suggestions"] if each["kind"] == "draft"]
    low, high = draft["speed"]["drafted"]
    assert "--spec-type draft-mtp" in draft["flags"]
    assert low < high > 1.5 * result["speed"]["generate"]


@pytest.mark.parametrize("asked", [{"purpose": "poetry"}, {"users": 0}, {"users": 257}, {"users": 1.5}])
def test_a_senseless_purpose_or_number_of_users_is_refused(asked):
    with pytest.raises(UsageError):
        gguf_planner.fit("model.gguf", **asked)


def test_a_turn_shrinks_to_a_short_context():
    assert Turn(8000, 32000, 500).within(8100) == Turn(1600, 6400, 100)


@pytest.mark.parametrize("build", [7400, 12651])
@pytest.mark.parametrize(
    "name", ["jamba-mini-1.7-q4_k_m", "nemotron-nano-9b-v2-q4_k_m", "granite-4.0-h-tiny-q8_0", HYBRID]
)
def test_the_cuts_that_are_shunned_are_those_that_turn_flash_attention_off(name, build):
    asked = problem(name, machine(48), build=build)
    places = len(asked.outline(asked.flags).layers)
    cuts = {start: asked.outline(asked.flags.set(args.GPU_LAYERS, places - start)) for start in range(1, places - 1)}
    assert shunned_starts(asked) == {start for start, cut in cuts.items() if cut.flash_fallback == "off"}
