import random
from dataclasses import replace
from math import isfinite
from statistics import median

import pytest
from support import standins
from support.problems import DENSE, MIXTURE, SMALL, gpu, machine, problem

from gguf_planner.core.model import ModelSet
from gguf_planner.core.purpose import Turn
from gguf_planner.machines.options import MachineOptions
from gguf_planner.machines.resolve import resolve
from gguf_planner.runtimes.llama_cpp.speed.calibration import calibrate
from gguf_planner.runtimes.llama_cpp.speed.drafting import drafting_gain
from gguf_planner.runtimes.llama_cpp.speed.run import Pass
from gguf_planner.runtimes.llama_cpp.speed.timing import timing_of
from tools.benchmark import speed as field

MTP = "qwen3.6-35b-a3b-mtp-q6_k"
ONE = machine(gpu(48, pcie_bandwidth=31.5))


def timing(name, flags="", on=ONE, model=None):
    asked = problem(name, on, flags)
    asked = replace(asked, model_set=ModelSet(model=model)) if model else asked
    return timing_of(asked.model_set.model, asked.outline(asked.flags), on, asked.flags)


def test_the_shipped_constants_are_near_the_reports_of_weights_in_ram():
    rows = [row for row in field.reports("prompts_in_ram.json") if row["standin"].startswith(("qwen3.5", "gpt-oss"))]
    seconds = [field.timing_for(row).prompt_seconds(row["tokens"], row.get("depth", 0)) for row in rows]
    ratios = [row["tokens"] / taken / row["prompt_tps"] for row, taken in zip(rows, seconds, strict=True)]
    assert 0.8 < median(ratios) < 1.25
    assert all(1 / 3 < ratio < 3 for ratio in ratios)


def test_a_larger_micro_batch_pays_most_with_experts_in_ram():
    def gain(flags):
        return timing(MIXTURE, f"{flags} -ub 4096 -b 4096").prompt() / timing(MIXTURE, flags).prompt()

    assert 3 < gain("--cpu-moe") < 8
    assert 1 < gain("") < gain("--cpu-moe") / 2
    assert timing(SMALL, "-ub 2048").prompt() == pytest.approx(timing(SMALL).prompt(), rel=0.15)


def test_cuda_sizes_its_tiles_to_the_experts_so_a_mixture_on_the_gpu_gains_little():
    on = resolve(MachineOptions(gpus=("4090",), ram=1 << 36))
    small, large = (timing("qwen3.5-35b-a3b-q4_k_m", f"-ub {size}", on).prompt_seconds(2048) for size in (512, 2048))
    assert small / large == pytest.approx(10026 / 8000, rel=0.1)  # measured in llama.cpp's pull request 22298


def test_a_slow_link_hides_cudas_staging_but_not_vulkans():
    def staging(link, backend):
        on = machine(gpu(24, pcie_bandwidth=link), backend=backend)
        mapped, pinned = (timing(MIXTURE, f"--cpu-moe {mode}", on).prompt_seconds(512) for mode in ("", "-lm none"))
        return mapped - pinned

    assert 0 < staging(3.9, "cuda") < staging(63, "cuda") / 3
    assert staging(3.9, "vulkan") == pytest.approx(staging(63, "vulkan"))


def test_the_batch_bounds_the_micro_batch():
    assert timing(MIXTURE, "--cpu-moe -ub 4096").prompt() == timing(MIXTURE, "--cpu-moe -ub 2048").prompt()


def test_a_short_prompt_gains_nothing_from_a_large_micro_batch():
    small, large = (timing(MIXTURE, f"--cpu-moe -ub {size}").prompt_seconds(300) for size in (512, 2048))
    assert small == large


def test_only_the_experts_in_use_are_copied():
    run = timing(MIXTURE, "--cpu-moe").run
    assert run.expert_share(Pass(1)) == pytest.approx(8 / 128)
    assert run.expert_share(Pass(512)) == pytest.approx(83 / 128, abs=0.02)


def test_the_link_matters_from_32_tokens():
    wide, narrow = (timing(DENSE, "-ngl 20", machine(gpu(24, pcie_bandwidth=link))) for link in (31.5, 3.9))
    assert narrow.prompt_seconds(31) == pytest.approx(wide.prompt_seconds(31), rel=0.01)
    assert narrow.prompt_seconds(32) > 2 * wide.prompt_seconds(32)


@pytest.mark.parametrize(
    ("flags", "pins"), [("-lm none", True), ("-lm dio", True), ("-lm mmap+mlock", False), ("-lm none --no-host", False)]
)
def test_pinned_weights_are_copied_faster(flags, pins):
    mapped, loaded = timing(MIXTURE, "--cpu-moe"), timing(MIXTURE, f"--cpu-moe {flags}")
    assert loaded.prompt() > 1.3 * mapped.prompt() if pins else loaded.prompt() == mapped.prompt()
    assert loaded.generate() == mapped.generate()


def test_the_first_gpu_takes_the_weights_in_ram():
    on = machine(gpu(24, pcie_bandwidth=3.9), gpu(24, pcie_bandwidth=31.5))
    first, second = (timing(MIXTURE, f"--cpu-moe {flags}", on).prompt() for flags in ("", "-dev CUDA1,CUDA0"))
    assert second > 2 * first
    assert timing(MIXTURE, "--cpu-moe -ts 0,1", on).prompt() == pytest.approx(first, rel=0.1)
    assert timing(MIXTURE, "--cpu-moe -sm none -mg 1", on).prompt() == pytest.approx(second, rel=0.1)


def test_a_named_card_has_its_link_and_another_is_assumed():
    links = [
        resolve(MachineOptions(gpus=(name,), ram=1 << 36)).gpus[0] for name in ("4060 Ti", "3090", "5090", "24GiB")
    ]
    assert [card.pcie_bandwidth and round(card.pcie_bandwidth) for card in links] == [16, 32, 32, None]
    assert "PCI Express" in timing(MIXTURE, "--cpu-moe", machine(24)).assumptions[0]
    assert timing(MIXTURE, "--cpu-moe").assumptions == ()


def test_two_gpus_overlap_the_micro_batches_of_a_batch():
    on = machine(24, 24)
    assert timing(DENSE, "", on).prompt() > 1.15 * timing(DENSE, "-b 512", on).prompt()
    assert timing(DENSE, "-ot none=CPU", on).prompt() == pytest.approx(timing(DENSE, "-b 512", on).prompt())


def test_depth_slows_a_prompt_and_more_so_without_flash_attention():
    plain, narrow, unfused = (timing(SMALL, flags) for flags in ("", "-ctk q8_0 -ctv q8_0", "-fa off"))
    assert plain.prompt(32768) < 0.7 * plain.prompt()
    assert 0.9 * plain.prompt(32768) < narrow.prompt(32768) < plain.prompt(32768)
    assert unfused.prompt(32768) < 0.7 * plain.prompt(32768)


def test_cuda_converts_a_cache_that_it_has_no_kernel_for():
    assert timing(SMALL, "-ctk q8_0 -ctv q4_0").generate(32768) < timing(SMALL).generate(32768)


def test_a_turn_is_the_wait_and_then_the_answer():
    one, turn = timing(SMALL), Turn(prompt=4000, depth=8000, generated=500)
    assert one.first_token(turn) == pytest.approx(4000 / one.prompt(10000), rel=0.03)
    assert one.turn_seconds(turn) == pytest.approx(one.first_token(turn) + 500 / one.generate(12250), rel=0.01)
    assert one.turn_seconds(turn) < one.turn_seconds(turn, 4) < 4 * one.turn_seconds(turn)


def test_users_share_a_dense_models_weights_but_few_experts():
    def kept(name, flags=""):
        return timing(name, flags).generate(1000, 4) / timing(name, flags).generate(1000)

    assert 0.25 < kept(MIXTURE, "--cpu-moe") < kept(DENSE) < 1


def test_paging_slows_a_dense_model_far_more_than_experts():
    def kept(name, flags, ram):
        return timing(name, flags, machine(24, ram=ram)).generate() / timing(name, flags, machine(24)).generate()

    assert kept(DENSE, "-ngl 0", 14) < 0.1 < kept(MIXTURE, "--cpu-moe", 14) < 1
    assert kept(MIXTURE, "--cpu-moe", 20) == 1
    assert "SSD" in timing(MIXTURE, "--cpu-moe", machine(24, ram=14)).assumptions[-1]


def test_embeddings_gain_from_slots_and_lose_with_length():
    one = timing("bge-m3-f16", "-ub 8192 -b 8192")
    assert one.embeddings(128, slots=8) > 1.5 * one.embeddings(128)
    assert one.embeddings(8192) * 8192 < one.embeddings(512, slots=16) * 512
    assert one.turn_seconds(Turn(512, 0, 100)) == one.first_token(Turn(512, 0, 100))


def test_a_looped_model_pays_for_each_loop():
    name = "nanbeige-4.2-3b-q4_k_m"
    looped = standins.model(name)
    loops = looped.integer("num_loops")
    once = timing(name, model=replace(looped, metadata={**looped.metadata, "nanbeige.num_loops": 1}))
    assert loops > 1
    assert once.prompt(8192) == pytest.approx(loops * timing(name).prompt(8192), rel=0.02)
    assert 0.85 * loops < once.generate(8192) / timing(name).generate(8192) < loops


def test_drafting_gains_most_for_a_dense_model_and_may_lose():
    def gain(name, flags, draft=None, users=1):
        model_set = problem(name, ONE, draft=draft).model_set
        return drafting_gain(timing(name, flags), model_set, users=users)

    dense = gain(DENSE, "", "qwen2.5-0.5b-q4_k_m")
    assert 1 < dense.low < dense.high < 3
    assert gain(DENSE, "", SMALL).high < dense.high
    assert gain(MTP, "--spec-type draft-mtp").high > 1
    assert gain(MTP, "--spec-type draft-mtp --cpu-moe", users=4).low < 1
    assert gain(DENSE, "") is gain(MTP, "--spec-type ngram-mod") is None


def test_any_placement_takes_a_finite_time_that_grows_with_the_turn():
    chance = random.Random(13)
    options = ["-ngl 0", "-ngl 7", "--cpu-moe", "-nkvo", "-ub 1", "-b 64", "-ub 0", "-fa off", "--no-op-offload"]
    for name in (SMALL, MIXTURE, "mamba-2.8b-q8_0", "gemma-3n-e4b-q4_k_m", "inkling-2-mini-q4_k_m", "bge-m3-f16"):
        for _ in range(6):
            one = timing(name, " ".join(chance.sample(options, 2)), machine(*[24] * chance.randint(0, 2)))
            turn, users = Turn(*(chance.randint(1, 9000) for _ in range(3))), chance.randint(1, 64)
            longer = one.turn_seconds(Turn(*(2 * tokens for tokens in turn)), users)
            assert isfinite(longer)
            assert 0 < one.turn_seconds(turn, users) < longer


def test_a_calibration_knows_that_pinned_weights_should_be_faster():
    def factor(mmap):
        table = "| model | size | params | ngl | mmap | test | t/s |\n"
        table += f"| llama 7B Q4_0 | 3.56 GiB | 6.74 B | 4 | {mmap} | pp512 | 1000 |"
        return calibrate(table, ONE).calibration.prompt

    assert factor(0) < 0.9 * factor(1)


def test_a_cut_that_turns_flash_attention_off_is_timed_without_it():
    name = "nemotron-nano-9b-v2-q4_k_m"
    cuts = [count for count in range(1, 57) if not timing(name, f"-ngl {count}").run.cache.flash_attention]
    assert cuts
    auto, off, on = (timing(name, f"-ngl {cuts[0]} -fa {choice}").prompt(32768) for choice in ("auto", "off", "on"))
    assert auto == off < on
