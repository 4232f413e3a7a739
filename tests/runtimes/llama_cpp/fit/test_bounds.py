"""The peak in RAM: what llama-server saves there, the limits that the command sets, and what pages."""

from dataclasses import replace

import pytest
from support.problems import MIXTURE, SMALL, gpu, machine, problem

from gguf_planner.core.purpose import AGENT
from gguf_planner.core.units import GIB, MIB
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.verdict import judge

SLIDING, HYBRID, RECURRENT = "gemma-3-27b-q4_k_m", "granite-4.0-h-tiny-q8_0", "mamba-2.8b-q8_0"


def planned(name, on, flags="", **fields):
    asked = problem(name, on, flags, **fields)
    return asked.plan(asked.flags)


def fitted(name, on, flags="", **fields):
    asked = problem(name, on, flags, **fields)
    return asked.runtime.fit(asked)


def growth(name, flags, **fields):
    asked = problem(name, machine(48), flags, **fields)
    return {part.name: part.total / MIB for part in asked.outline(asked.flags).host.growth}


def bounds(plan):
    return plan.flags[args.CACHE_RAM], plan.flags[args.CHECKPOINTS]


@pytest.mark.parametrize("build", [7880, 9222, 12651])
@pytest.mark.parametrize("name", [SLIDING, HYBRID, RECURRENT, SMALL])
@pytest.mark.parametrize("ram", [3, 8, 20])
def test_the_command_keeps_its_peak_in_the_ram_and_estimates_the_same_again(name, ram, build):
    asked = problem(name, machine(48, ram=ram), build=build)
    plan = asked.plan(asked.flags)
    assert plan.verdict.fits and not plan.verdict.tight
    assert plan.estimate.host.peak <= ram * GIB
    assert asked.estimate(plan.flags).devices == plan.estimate.devices
    assert asked.plan(plan.flags) == plan


def test_as_much_is_kept_as_fits_and_with_room_nothing_is_bounded():
    for ram in (4, 8, 16, 32, 48):
        assert planned(SLIDING, machine(24, ram=ram)).estimate.host.peak > 0.7 * ram * GIB
    assert bounds(planned(SLIDING, machine(24, ram=8))) == (1024, 3)
    assert bounds(planned(SLIDING, machine(24, ram=128))) == (None, None)
    assert bounds(planned(SMALL, machine(24, ram=8))) == (6144, None)


def test_the_bounds_move_in_few_steps():
    found = [bounds(planned(SLIDING, machine(24, ram=16 + step / 16))) for step in range(16)]
    assert len(set(found)) <= 2


def test_a_flicker_of_free_ram_leaves_the_verdict_as_it_was():
    plan = planned(SLIDING, machine(24, ram=8))
    assert judge(plan.estimate, machine(24, ram=7.6)).sentence == plan.verdict.sentence


@pytest.mark.parametrize("flags", ["-cram 32768", "-ctxcp 32", "-cram -1"])
def test_a_typed_value_that_cannot_fit_stays_and_the_trade_drops_it(flags):
    asked = problem(SLIDING, machine(24, ram=8), flags)
    plan = asked.runtime.fit(asked)
    assert (plan.verdict.fits, plan.verdict.runs) == (False, False)
    assert set(asked.flags.entries) <= set(plan.flags.entries)
    assert ("--cache-ram -1" if "-1" in flags else "short once in use") in plan.verdict.sentence
    trade = asked.runtime.trades(asked, plan)[0]
    assert (trade.kind, trade.plan.verdict.fits) == ("unblock", True)
    assert trade.sentence.startswith(f"Without {flags}")


def test_one_typed_value_leaves_the_other_to_be_bounded():
    assert bounds(planned(SLIDING, machine(24, ram=8), "-cram 4096")) == (4096, 1)
    assert bounds(planned(SLIDING, machine(24, ram=8), "-ctxcp 1")) == (4096, 1)


def squeezed(spare_mib, flags=""):
    """A hybrid for an agent, with so much RAM beside the plan that it would have with plenty."""
    name = "qwen3.5-35b-a3b-q4_k_m"
    roomy = fitted(name, machine(8), "-lm mmap", purpose=AGENT)
    on = machine(8, ram=(roomy.estimate.host.total + spare_mib * MIB) / GIB)
    return problem(name, on, flags, purpose=AGENT)


@pytest.mark.parametrize("spare", [-4096, 200, 400, 600])
def test_a_hybrid_keeps_a_checkpoint_where_the_ram_is_short(spare):
    plan = squeezed(spare).runtime.fit(squeezed(spare))
    assert plan.flags[args.CHECKPOINTS] >= 1
    assert (plan.verdict.fits, plan.verdict.runs) == (spare > 0, True)


def test_with_no_checkpoint_a_hybrid_is_timed_as_reading_everything_again():
    kept, none = squeezed(8192), squeezed(8192, "-ctxcp 0")
    plans = [each.runtime.fit(each) for each in (kept, none)]
    waits = [each.runtime.speed(each, plan).first_token for each, plan in zip((kept, none), plans, strict=True)]
    assert 4 < waits[1] / waits[0] <= 5  # 40,000 tokens against their last 8,000
    assert not kept.runtime.usable(kept, plans[0]).notes
    assert "-ctxcp 0" in none.runtime.usable(none, plans[1]).notes[0]
    assert none.runtime.trades(none, plans[1])[0].kind == "growth"


def test_a_window_needs_no_checkpoint_to_go_on():
    asked = [problem(SLIDING, machine(48), flags, purpose=AGENT) for flags in ("", "-ctxcp 0")]
    assert len({each.runtime.speed(each, each.runtime.fit(each)).first_token for each in asked}) == 1


def test_the_longest_context_in_ram_leaves_a_checkpoint():
    asked = problem("qwen3.5-27b-q4_k_m", machine(ram=20))
    assert asked.runtime.fit(asked, "max").flags[args.CHECKPOINTS] >= 1


def test_unified_memory_bounds_them_to_what_the_gpu_leaves():
    plan = planned(SLIDING, machine(gpu(24, unified=True), ram=26, backend="metal"))
    assert plan.verdict.fits and sum(use.peak for use in plan.estimate.devices) <= 26 * GIB


def test_older_builds_save_more_and_overshoot_the_limit():
    flags = "-c 8192 -np 1 -cram 1024 -ctxcp 2"
    window, cells = 416, 624  # 52 layers of 8 KiB a cell: 1,024 cells, or with a micro-batch 1,536
    assert growth(SLIDING, flags) == pytest.approx({"Prompt cache": 1024, "Checkpoints": 2 * window}, abs=1)
    entry = 640 + cells + 2 * cells
    assert growth(SLIDING, flags, build=9222) == pytest.approx(
        {"Prompt cache": 2 * entry, "Checkpoints": 2 * cells}, abs=1
    )


def test_slots_that_share_a_short_cache_share_its_windows():
    assert growth(SLIDING, "-c 2048 -ctxcp 1")["Checkpoints"] == pytest.approx(2 * 416, abs=1)


def test_a_drafts_cache_is_in_each_checkpoint_of_older_builds():
    def added(build):
        hybrid, flags = "qwen3-next-80b-a3b-q4_k_m", "-c 8192 -np 1 -ctxcp 1"
        with_draft = growth(hybrid, flags, draft="qwen3-0.6b-bf16", build=build)
        return with_draft["Checkpoints"] - growth(hybrid, flags)["Checkpoints"]

    assert (added(9222), added(12651)) == pytest.approx((896, 0), abs=1)
    assert "Checkpoints" not in growth(SMALL, "", draft="llama-3.2-1b-q8_0", build=9222)


def test_drafting_keeps_one_more_state_that_no_flag_bounds():
    found = growth(HYBRID, "--spec-type ngram-mod -cram 0 -ctxcp 1")
    assert found["States for drafting"] == found["Checkpoints"]


def test_mapped_weights_page_and_unmapped_ones_fail():
    plan = fitted(MIXTURE, machine(8, ram=6))
    verdict = plan.verdict
    assert (verdict.fits, verdict.runs, verdict.placement) == (False, True, "paged")
    assert verdict.paged == plan.estimate.host.peak - 6 * GIB
    assert "slowly" in verdict.sentence and plan.estimate.gpus[0].weights > 5 * GIB
    for flags in ("--no-mmap", "--mlock"):
        failed = fitted(MIXTURE, machine(8, ram=6), flags).verdict
        assert (failed.runs, failed.paged, failed.placement) == (False, 0, "none")


def test_weights_that_would_be_copied_are_mapped_so_that_they_can_page():
    assert args.REPACK not in planned(SMALL, machine(ram=8)).flags
    plan = planned(SMALL, machine(ram=3))
    assert plan.verdict.paged and plan.flags[args.REPACK] is False
    assert planned(SMALL, machine(ram=3), "--repack").verdict.runs is False
    direct = planned(SMALL, machine(ram=3), build=7700)
    assert direct.verdict.paged and direct.flags[args.MMAP]
    shared = fitted(MIXTURE, machine(gpu(8, unified=True), ram=14, backend="vulkan"))
    assert shared.verdict.paged and shared.flags[args.MMAP]


def test_a_cache_cannot_page():
    assert planned(SMALL, machine(ram=8), "-c 131072").verdict.runs is False


def test_fit_takes_a_slow_gpu_before_it_pages():
    assert fitted(SMALL, machine(gpu(8, bandwidth=20), ram=3)).verdict.fits


@pytest.mark.parametrize("flags", ["-lzm on", "-lzm on -lm none"])
def test_a_table_that_is_read_on_demand_needs_no_ram(flags):
    plan = planned("gemma-4-e4b-q4_k_m", machine(24, ram=2), flags)
    assert plan.estimate.host.total > 2 * GIB and plan.verdict.fits
    assert planned("gemma-4-e4b-q4_k_m", machine(24, ram=2), "-lzm off -lm none").verdict.runs is False


def test_a_refusal_is_the_verdict():
    on = machine(24)
    verdict = judge(replace(planned(SMALL, on).estimate, refusal="It cannot be loaded."), on)
    assert (verdict.fits, verdict.runs, verdict.sentence) == (False, False, "It cannot be loaded.")


@pytest.mark.parametrize("ram", [16.25, 17.5])
def test_no_checkpoint_is_spent_on_a_larger_micro_batch(ram):
    plan = fitted("qwen3.5-35b-a3b-q4_k_m", machine(7.6, ram=ram), purpose=AGENT, build=9222)
    assert plan.verdict.fits and plan.flags[args.CHECKPOINTS] >= 1
