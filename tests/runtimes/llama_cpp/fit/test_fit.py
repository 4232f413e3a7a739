import itertools
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.problems import DENSE, MIXTURE, SMALL, gpu, machine, problem

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import Cancelled
from gguf_planner.core.units import GIB, MIB
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.args.translate import render
from gguf_planner.runtimes.llama_cpp.fit.best import fit
from gguf_planner.runtimes.llama_cpp.fit.placement.spelling import NO_PIPELINE, numbers_pattern
from gguf_planner.runtimes.llama_cpp.speed.layer_reads import reads_of
from gguf_planner.runtimes.llama_cpp.speed.predict import speed_of
from tools.benchmark import exhaustive
from tools.oracle import check_fit


@pytest.mark.parametrize("pair", list(check_fit.pairs(30, seed=7)), ids=lambda pair: pair.model)
def test_the_flags_as_text_keep_the_margin_on_every_gpu(pair):
    asked = pair.problem()
    plan = fit(asked)
    again = asked.plan(require(f"{render(plan.flags, pair.build)} --platform-footprint 0,0", pair.build))
    assert again.estimate.devices == plan.estimate.devices
    assert all(use.total + 512 * MIB <= size * MIB for use, size in zip(plan.estimate.gpus, pair.gpus_mib, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_no_other_split_of_a_dense_model_is_faster(seed):
    draw = random.Random(seed)
    on = machine(*(gpu(draw.uniform(2, 4.5), draw.choice((250, 500, 1000))) for _ in range(2)))
    asked = problem("llama-3.2-1b-q8_0", on, "-c 131072")
    splits = [(first, second) for first, second in itertools.product(range(18), repeat=2) if 0 < first + second <= 17]
    plans = (asked.plan(require(f"-c 131072 -ngl {a + b} -ts {a},{b}")) for a, b in splits)
    best = min(speed_of(asked, plan).turn for plan in plans if plan.verdict.comfortable)
    assert speed_of(asked, fit(asked)).turn <= 1.03 * best


@pytest.mark.parametrize(
    ("case", "rival"),
    [
        (
            ("gemma-4-26b-a4b-q4_k_m", ("RTX 4080", "RTX 4060"), 64, "documents", 1),
            "-c 32768 -ub 1024 -b 8192 -np 1 -dev CUDA1,CUDA0 -ts 5,26 -ngl 31",
        ),
        (
            ("glm-4.7-flash-q4_k_m", ("RTX 3060 12GB", "RTX 4080"), 48, "agent", 1),
            "-c 65536 -ub 256 -b 8192 -dev CUDA1,CUDA0 -ts 35,13 -ngl 48",
        ),
        (
            ("gemma-4-26b-a4b-q4_k_m", ("RTX 5060 Ti 16GB",), 64, "chat", 2),
            "-c 16384 -lm none -ub 256 -np 2 -ngl 31 --n-cpu-moe 4",
        ),
        (("gemma-3-27b-q4_k_m", ("RTX 5060 Ti 16GB",), 64, "agent", 4), "-c 262144 -lm none -ub 2048 -np 4 -ngl 17"),
        (("llama-3.1-8b-q4_k_m", ("RTX 3060 12GB",), 128, "agent", 1), "-c 65536 -lm none -ngl 33 --n-cpu-ffn 16"),
        (("qwen3-32b-q4_k_m", ("RTX 4090",), 64, "chat", 4), "-c 32768 -lm none -ub 256 -np 4 -ngl 56"),
        (
            ("glm-4.7-flash-q4_k_m", ("RTX 4060", "RTX 3060 12GB"), 48, "agent", 1, "-fa off"),
            "-fa off -c 65536 -lm none -ub 256 -dev CUDA1,CUDA0 -ts 38,10 -ngl 48 --n-cpu-moe 22",
        ),
        (
            ("mistral-small-3.2-24b-q4_k_m", ("RTX 4060",), 48, "agent", 2, "-fa off"),
            "-fa off -c 131072 -lm none -ub 256 -np 2 -ngl 6 --n-cpu-ffn 41",
        ),
        (
            ("glm-4.7-flash-q4_k_m", ("RTX 5060 Ti 16GB",), 48, "agent", 4),
            "-c 262144 -lm none -ub 1024 -np 4 -ngl 48 --n-cpu-moe 47",
        ),
        (
            ("qwen3-32b-q4_k_m", ("RTX 3090", "RTX 4080"), 128, "documents", 1, "-fa off"),
            "-fa off -c 32768 -ub 256 -b 8192 -dev CUDA1,CUDA0 -ts 29,36 -ngl 65",
        ),
        (
            ("gemma-4-12b-q4_k_m", ("RTX 3060 12GB", "RTX 4060"), 48, "agent", 1),
            "-c 65536 -b 8192 -np 1 -dev CUDA1,CUDA0 -ts 26,23 -ngl 49",
        ),
        (("glm-4.7-flash-q4_k_m", ("RTX 4060",), 64, "agent", 2), "-c 131072 -lm none -ub 1024 -np 2 -ngl 39 -cmoe"),
        (
            ("mistral-small-3.2-24b-q4_k_m", ("RTX 3070",), 128, "agent", 2, "-fa off"),
            "-fa off -c 131072 -np 2 -ub 128 -ngl 5",
        ),
        (
            ("qwen3.5-35b-a3b-q4_k_m", ("RTX 4060",), 64, "agent", 2, "-fa off"),
            "-fa off -c 131072 -lm none -np 2 -ngl 36 -cmoe",
        ),
    ],
)
def test_within_three_percent_of_what_an_exhaustive_search_found(case, rival):
    asked, flags = exhaustive.Case(*case).problem(), require(rival)
    ours, theirs = fit(asked), asked.plan(flags)
    assert ours.verdict.comfortable and theirs.verdict.comfortable
    assert exhaustive.seconds(asked, ours.flags, ours) <= 1.03 * exhaustive.seconds(asked, flags, theirs)


@pytest.mark.parametrize("gib", [6, 9.3, 12, 15.5])
def test_experts_fill_a_gpu_to_within_two_layers_and_seldom_need_a_pattern(gib):
    asked = problem(MIXTURE, machine(gib))
    plan = fit(asked)
    largest = max(block.experts.bytes for block in reads_of(asked.model_set.model).blocks)
    assert plan.estimate.gpu_layers == 49
    assert 0 <= plan.verdict.devices[0].spare - asked.margin < 2 * largest
    assert gib > 6 or args.OVERRIDE_TENSOR not in plan.flags


def test_whole_layers_leave_only_when_the_dense_parts_do_not_fit():
    plan = fit(problem(MIXTURE, machine(4), "-c 40960"))
    assert plan.verdict.comfortable
    assert 0 < plan.estimate.gpu_layers < 49


def test_one_fast_gpu_is_used_alone_when_it_holds_everything():
    result = fit(problem(SMALL, machine(gpu(24, 300), gpu(12, 1000))))
    assert render(result.flags) == "-c 8192 -ngl 33 -sm none -mg 1"
    assert "CUDA0" in result.notes[0]


def test_a_gpu_slower_than_the_ram_is_left_out_unless_the_ram_is_short():
    gpus = (gpu(8), gpu(16, bandwidth=20))
    assert fit(problem(DENSE, machine(*gpus))).estimate.gpus[1].total == 0
    plan = fit(problem(DENSE, machine(*gpus, ram=6)))
    assert plan.verdict.comfortable
    assert plan.estimate.gpus[1].weights


def test_a_small_first_gpu_is_hidden_so_that_no_weights_are_copied_to_it():
    plan = fit(problem(MIXTURE, machine(0.7, 8, 6)))
    assert plan.flags[args.DEVICES] == ("CUDA1", "CUDA2")
    assert plan.verdict.comfortable


def test_a_small_first_gpu_that_a_typed_split_leaves_idle_gets_no_copies():
    plan = fit(problem(MIXTURE, machine(0.7, 8), "-ts 0,1"))
    assert (plan.flags[args.OP_OFFLOAD], plan.estimate.gpu_layers) == (False, 49)
    assert plan.verdict.comfortable


def test_a_gpu_with_no_room_gives_the_cpu_plan():
    plan = fit(problem(SMALL, machine(0.6)))
    assert (plan.flags[args.DEVICES], plan.verdict.placement) == ((), "cpu")


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        (DENSE, "-ngl 20 -ctk q8_0 -ctv q8_0"),
        (DENSE, "-ngl 99"),
        (DENSE, "-ts 1,3"),
        (DENSE, "-sm none"),
        (DENSE, "-sm none -mg 0"),
        (DENSE, "-dev CUDA1"),
        (DENSE, "-nkvo -c 32768"),
        (DENSE, "-sm tensor"),
        (MIXTURE, "-ngl 49 --n-cpu-moe 5 -sm layer -ts 2.2,1"),
        (MIXTURE, "--n-cpu-moe 40"),
        (MIXTURE, "--cpu-moe --jinja"),
        (MIXTURE, r"-ot 'blk\.1\.ffn_up_exps=CUDA0' -ot attn_q=CPU"),
        (MIXTURE, "-ngl 30"),
    ],
)
def test_what_was_typed_is_kept_and_the_rest_makes_it_fit(name, flags):
    asked = problem(name, machine(6, 9), flags)
    plan = fit(asked)
    assert [entry for entry in plan.flags.entries if entry in asked.flags.entries] == list(asked.flags.entries)
    assert plan.verdict.comfortable


def test_the_flag_in_the_way_is_the_one_without_which_it_runs_best():
    plan = fit(problem(SMALL, machine(11.5), "-ngl 99 -c 32768 -fa off -ub 4096 -b 4096"))
    assert plan.notes[0].startswith("-ub 4096 is in the way")


def test_a_typed_placement_that_cannot_fit_is_kept_with_its_shortfall():
    plan = fit(problem(DENSE, machine(6), "-ngl 99 -c 40960"))
    assert (plan.flags[args.GPU_LAYERS], plan.verdict.fits) == (99, False)
    assert plan.verdict.shortfall > 4 * GIB


@pytest.mark.parametrize("gpus", [(8,), (5, 6), ()])
def test_the_longest_context_is_one_step_from_leaving_the_gpus(gpus):
    asked = problem(SMALL, machine(*gpus, ram=8), "-ub 512")
    plan = fit(asked, "max")
    assert plan.verdict.placement == ("gpu" if gpus else "cpu")
    assert not plan.verdict.tight
    longer = fit(asked, plan.estimate.context + 256).verdict
    assert longer.placement == "partial" if gpus else longer.tight


def test_the_longest_context_stops_at_the_trained_length_of_each_slot():
    assert fit(problem(SMALL, machine(80), "-c 4096"), "max").estimate.context == 131072
    assert fit(problem(SMALL, machine(80), "-np 2"), "max").estimate.context == 262144


def test_with_no_context_that_stays_on_the_gpu_it_says_so():
    result = fit(problem(DENSE, machine(12)), "max")
    assert (result.estimate.context, result.verdict.placement) == (8192, "partial")
    assert result.notes[0].startswith("No context")


def test_pipeline_parallelism_is_given_up_before_a_layer_is():
    result = fit(problem(SMALL, machine(9, 9)), "max")
    assert NO_PIPELINE in render(result.flags)
    assert NO_PIPELINE in result.notes[0]
    assert result.verdict.placement == "gpu"


@pytest.mark.parametrize("companion", [{"projector": "mmproj-gemma-3-4b-f16"}, {"draft": "gemma-3-1b-q4_k_m"}])
def test_a_projector_or_a_draft_takes_room_from_the_layers(companion):
    alone = fit(problem("gemma-3-27b-q4_k_m", machine(12)))
    together = fit(problem("gemma-3-27b-q4_k_m", machine(12), **companion))
    assert together.verdict.comfortable
    assert together.estimate.gpu_layers < alone.estimate.gpu_layers


def test_an_rpc_device_takes_only_what_the_local_gpu_cannot_hold():
    on = machine(gpu(24, kind="rpc"), 12)
    assert fit(problem(SMALL, on)).estimate.gpus[0].total == 0
    plan = fit(problem(DENSE, on))
    assert plan.verdict.placement == "gpu"


def test_a_silent_rpc_device_is_still_planned():
    plan = fit(problem(DENSE, machine(gpu(None, None, kind="rpc"), 12)))
    assert plan.verdict.fits is None
    assert plan.verdict.devices[1].spare < 2 * GIB


def test_a_cancelled_fit_stops():
    cancel = Cancel()
    cancel.cancel()
    with pytest.raises(Cancelled):
        fit(problem(DENSE, machine(12)), "max", cancel)


@given(st.sets(st.integers(0, 230), min_size=1))
def test_a_layer_pattern_names_exactly_its_layers(layers):
    pattern = re.compile(rf"blk\.{numbers_pattern(list(layers))}\.")
    assert {layer for layer in range(300) if pattern.search(f"blk.{layer}.ffn_up")} == layers


def test_against_what_llama_fit_params_chose():
    """Recorded with `python -m tools.oracle.check_fit rival --record`."""
    lines = Path(check_fit.__file__).with_name("fit_params.jsonl").read_text("utf-8").splitlines()[:20]
    results = [check_fit.compare(*check_fit.recorded(json.loads(line))) for line in lines]
    assert sum(result["gain"] >= 0 or result["faster"] for result in results) >= 0.95 * len(results)
    assert sum(result["foreseen"] for result in results) >= 0.9 * len(results)
