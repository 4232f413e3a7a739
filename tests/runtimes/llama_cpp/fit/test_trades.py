import pytest
from support import standins
from support.problems import DENSE, MIXTURE, SMALL, machine, problem

from gguf_planner.core.cancel import NEVER
from gguf_planner.core.purpose import AGENT, DOCUMENTS
from gguf_planner.core.units import GIB
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args, engine
from gguf_planner.runtimes.llama_cpp.advice.outcome import attempt
from gguf_planner.runtimes.llama_cpp.advice.quants import resized, with_quant
from gguf_planner.runtimes.llama_cpp.advice.trades import trades
from gguf_planner.runtimes.llama_cpp.fit.best import fit

BITS = {"Q2_K": 3.0, "Q3_K_M": 3.9, "Q4_K_M": 4.85, "Q6_K": 6.6, "Q8_0": 8.5, "F16": 16}


def offered(asked, *, others=False):
    parameters = asked.model_set.model.parameters
    quants = [Quant(name=name, bytes=round(parameters * bits / 8)) for name, bits in BITS.items()] if others else []
    return trades(asked, fit(asked), quants)


def downward(asked, **options):
    return {trade.kind: trade for trade in reversed(offered(asked, **options)) if not trade.upward}


def test_with_room_to_spare_the_better_quant_and_the_longer_context_are_offered():
    quant, context = offered(problem(SMALL, machine(24)), others=True)
    assert (quant.upward, quant.quant, quant.quality.band) == (True, "Q8_0", "lossless")
    assert (context.upward, context.flags[args.CONTEXT]) == (True, 131072)
    assert downward(problem(SMALL, machine())) == {}


def test_fit_gives_up_nothing_but_each_trade_has_its_speed_and_quality():
    asked = problem(DENSE, machine(24), "-c 32768")
    plan, found = fit(asked), downward(asked, others=True)
    assert args.CACHE_TYPE_K not in plan.flags
    assert offered(asked, others=True)[0].sentence.startswith("With a q8_0 cache all of it fits on the GPU. A turn is")
    assert found["quant"].quant == "Q3_K_M"
    assert "probably" in found["quant"].sentence
    assert (found["cache"].quality.band, found["quant"].quality.band) == ("good", "reduced")
    for kind in ("cache", "context"):
        verdict = asked.plan(found[kind].flags).verdict
        assert (verdict.placement, verdict.comfortable) == ("gpu", True)
        assert found[kind].speed.generate > 2 * asked.runtime.speed(asked, plan).generate


def test_a_model_that_is_quick_already_is_not_told_to_take_a_worse_quant():
    asked = problem(MIXTURE, machine(16))
    assert asked.runtime.speed(asked, plan := fit(asked)).generate > 60
    assert plan.verdict.placement == "partial"
    assert not any(trade.quant for trade in downward(asked, others=True).values())


def test_a_cache_that_harms_the_family_is_never_offered_and_a_typed_one_is_mended():
    name = "qwen2.5-32b-iq4_xs"
    types = {trade.flags[args.CACHE_TYPE_K] for trade in offered(problem(name, machine(20), "-c 32768"))}
    assert "q8_0" in types
    assert "q4_0" not in types
    typed = problem(name, machine(24), "-c 32768 -ctk q4_0 -ctv q4_0")
    assert "ruin" in typed.runtime.quality(typed, typed.flags).warning
    assert [trade.flags[args.CACHE_TYPE_K] for trade in offered(typed) if trade.kind == "cache"] == ["q8_0"]


def test_no_offer_keeps_a_cache_that_harms_the_family():
    found = offered(problem("qwen2.5-7b-q4_k_m", machine(12), "-ctk q4_0 -ctv q4_0"), others=True)
    assert [(trade.kind, trade.quality.warning) for trade in found] == [("cache", None)]


@pytest.mark.parametrize("fields", [{"purpose": AGENT}, {"users": 8}])
def test_a_narrower_cache_is_no_quicker_where_all_is_on_the_gpu_already(fields):
    wide, narrow = (problem(SMALL, machine(24), flags, **fields) for flags in ("", "-ctk q8_0 -ctv q8_0"))
    assert downward(wide) == {}
    assert narrow.runtime.speed(narrow, fit(narrow)).generate <= wide.runtime.speed(wide, fit(wide)).generate


@pytest.mark.parametrize(
    ("build", "types", "on_cpu"),
    [
        (9222, "-ctk q8_0 -ctv q4_0", True),
        (9222, "-ctk q8_0 -ctv q8_0", False),
        (12651, "-ctk q8_0 -ctv q4_0", False),
        (12651, "-ctk iq4_nl -ctv iq4_nl", True),
    ],
)
def test_attention_that_falls_to_the_cpu_is_said_timed_and_mended(build, types, on_cpu):
    asked = problem(SMALL, machine(24, backend="cuda"), f"-fa on {types}", build=build, purpose=AGENT)
    plan = fit(asked)
    assert any("attention runs on the CPU" in note for note in plan.estimate.notes) == on_cpu
    assert (asked.runtime.speed(asked, plan).prompt < 200) == on_cpu
    if on_cpu:
        assert asked.runtime.correction(asked, plan).kind == "unblock"
        assert min(trade.speed.prompt for trade in offered(asked, others=True)) > 1000


def test_flash_attention_that_comes_out_off_is_timed_as_off():
    auto, off = (problem(SMALL, machine(24), f"-ctk q8_0 {more}", build=9222, depth=8000) for more in ("", "-fa off"))
    assert auto.runtime.speed(auto, fit(auto)).prompt == off.runtime.speed(off, fit(off)).prompt


def test_a_dense_model_that_has_overflowed_is_not_offered_a_larger_quant():
    asked = problem(SMALL, machine(6), "-c 8192")
    assert (plan := fit(asked)).verdict.placement == "partial"
    assert asked.runtime.speed(asked, plan).generate > 25
    assert not [trade for trade in offered(asked, others=True) if trade.upward and trade.kind != "batch"]


def test_a_poor_quant_is_not_offered_where_a_better_one_is_pleasant():
    found = [trade for trade in offered(problem(MIXTURE, machine(11.6), users=4), others=True) if trade.quant]
    assert {trade.quant for trade in found} == {"Q3_K_M"}
    assert all(trade.speed.generate > 15 for trade in found)


def test_the_flags_for_an_unread_quant_fit_though_only_its_experts_shrank():
    def mixed(experts):
        described = standins.description("qwen3.5-35b-a3b-q4_k_m")
        kinds = {
            name: experts if "_exps" in name else "Q8_0" for name, _, kind in described["tensors"] if kind != "F32"
        }
        tensors = [[name, shape, kinds.get(name, kind)] for name, shape, kind in described["tensors"]]
        return standins.model_from(described | {"tensors": tensors})

    asked, small = problem(MIXTURE, machine(6)), mixed("Q2_K")
    asked = with_quant(asked, Quant(name="Q8_0", bytes=0, model=mixed("Q8_0")))
    guessed = attempt(asked, NEVER, Quant(name="UD-Q2_K_XL", bytes=small.file_bytes))
    assert with_quant(asked, Quant(name="UD-Q2_K_XL", bytes=0, model=small)).plan(guessed.plan.flags).verdict.fits


def test_a_cache_that_gains_much_is_offered_though_it_is_not_enough_alone():
    caches = [trade for trade in offered(problem(DENSE, machine(22.5), "-c 32768")) if trade.kind == "cache"]
    assert ("q8_0", "partial") in [(each.flags[args.CACHE_TYPE_K], each.plan.verdict.placement) for each in caches]


def test_the_cache_that_loses_least_comes_first_though_it_stops_just_short_of_pleasant():
    found = offered(problem("llama-3.3-70b-q4_k_m", machine(23.5, 23.5), purpose=DOCUMENTS), others=True)
    assert (found[0].kind, found[0].flags[args.CACHE_TYPE_K]) == ("cache", "q8_0")
    assert "q4_0" not in {trade.flags[args.CACHE_TYPE_K] for trade in found}


def test_two_changes_are_offered_together_where_that_beats_each():
    found = downward(problem(DENSE, machine(19), "-c 24576"), others=True)
    assert found["cache+quant"].plan.verdict.placement == "gpu"
    assert found["cache+quant"].quant == "Q3_K_M"


def test_a_cache_is_never_offered_where_llama_cpp_refuses_it():
    found = downward(problem(DENSE, machine(24), "-c 20480 -fa off"))
    assert "cache" not in found
    assert found["attention"].flags[args.FLASH_ATTENTION] == "on"


@pytest.mark.parametrize(
    ("name", "gib", "flags", "fields", "dropped"),
    [
        ("gemma-3-27b-q4_k_m", 24, "-c 32768 --swa-full", {}, args.SWA_FULL),
        (SMALL, 24, "-c 100000 -ctk f32 -ctv f32", {}, args.CACHE_TYPE_K),
        (MIXTURE, 12, "-b 256", {"purpose": AGENT}, args.BATCH),
    ],
)
def test_a_typed_setting_that_only_wastes_is_the_first_thing_to_give_up(name, gib, flags, fields, dropped):
    asked = problem(name, machine(gib), flags, **fields)
    first = offered(asked)[0]
    assert first.flags[dropped] != asked.flags[dropped]
    assert first.quality.relative_loss <= asked.runtime.quality(asked, asked.flags).relative_loss + 0.001


def test_nothing_is_given_up_for_less_than_a_correction_gives_for_nothing():
    found = downward(problem("llama-3.3-70b-q4_k_m", machine(23.5, 23.5), "-sm none"), others=True)
    assert list(found) == ["placement"]


def test_a_projector_is_offered_smaller_images_or_the_cpu():
    asked = problem("qwen2.5-vl-7b-q4_k_m", machine(8), projector="mmproj-qwen2.5-vl-7b-f16")
    found = downward(asked)
    assert found["image"].flags[args.IMAGE_MAX_TOKENS] == 1024
    assert found["projector"].flags[args.MMPROJ_OFFLOAD] is False


def test_where_nothing_fits_a_context_and_a_quant_that_would_are_found():
    asked = problem(DENSE, machine(4, ram=20), "-c 32768")
    assert fit(asked).verdict.shortfall > 3 * GIB
    found = downward(asked, others=True)
    assert fit(asked, found["context"].plan.estimate.context).verdict.comfortable
    assert any(trade.quant for trade in found.values())


def test_a_typed_flag_that_cannot_fit_is_named_and_the_plan_without_it_comes_first():
    asked = problem(DENSE, machine(11.6, ram=32), "-ngl 99 -c 32768 -fa on")
    plan, first = fit(asked), offered(asked)[0]
    assert (plan.flags[args.GPU_LAYERS], plan.verdict.fits) == (99, False)
    assert plan.notes[0].startswith("-ngl 99 is in the way")
    assert (first.kind, first.is_free, first.flags[args.FLASH_ATTENTION]) == ("unblock", True, "on")
    assert asked.plan(first.flags).verdict.comfortable


@pytest.mark.parametrize(
    ("name", "flags", "fields", "is_said"),
    [
        (SMALL, "-ngl 20", {}, True),
        (SMALL, "-ngl 99", {}, False),
        (MIXTURE, "--cpu-moe", {}, True),
        (MIXTURE, "-ngl 49 --n-cpu-moe 12", {}, False),
        (MIXTURE, "-c 8192 -ngl 49 --n-cpu-moe 14", {"purpose": AGENT}, True),
    ],
)
def test_a_placement_much_slower_than_the_best_is_pointed_out(name, flags, fields, is_said):
    asked = problem(name, machine(15.5), flags, **fields)
    plan = asked.runtime.plan(asked)
    assert plan.verdict.fits
    trade = asked.runtime.correction(asked, plan)
    assert bool(trade) == is_said
    assert not trade or asked.runtime.speed(asked, plan).turn > 1.15 * trade.speed.turn


@pytest.mark.parametrize("name", [SMALL, MIXTURE])
def test_a_resized_model_has_the_size_asked_for(name):
    model = standins.model(name)
    assert abs(resized(model, 8 * GIB).weight_bytes - (8 * GIB - model.file_bytes + model.weight_bytes)) < 1000


def starting_from(quant, name, on, flags="", **fields):
    """The upward trades for a model whose own file is that quant."""
    asked = problem(name, on, flags, **fields)
    described = standins.description(name)
    retyped = [
        [tensor, shape, quant if kind in ("Q4_K", "Q6_K") else kind] for tensor, shape, kind in described["tensors"]
    ]
    model = standins.model_from(described | {"tensors": retyped})
    asked = with_quant(asked, Quant(name=quant, bytes=model.file_bytes, model=model))
    return [trade for trade in offered(asked, others=True) if trade.upward]


def test_a_narrow_cache_is_widened_before_any_download_and_no_quant_past_lossless_is_offered():
    found = offered(problem(SMALL, machine(24), "-ctk q4_0 -ctv q4_0"), others=True)
    assert [(trade.kind, trade.quant) for trade in found[:2]] == [("cache", None), ("quant", "Q8_0")]


def test_a_poor_quant_is_left_even_where_nothing_is_pleasant():
    (better,) = starting_from("Q2_K", SMALL, machine())
    assert (better.quant, better.quality.band) == ("Q4_K_M", "good")
    assert "times as long" in better.sentence


def test_a_good_quant_that_crawls_is_not_offered_a_larger_one():
    asked = problem(DENSE, machine(12), "-c 40960")
    larger = Quant(name="Q5_K_M", bytes=round(1.16 * asked.model_set.model.file_bytes))
    assert not [trade for trade in trades(asked, fit(asked), [larger]) if trade.quant]


def test_a_q8_0_cache_is_offered_to_buy_a_better_band():
    both, *_ = starting_from("Q2_K", SMALL, machine(8.4), purpose=DOCUMENTS)
    assert (both.kind, both.quant, both.flags[args.CACHE_TYPE_K]) == ("cache+quant", "Q4_K_M", "q8_0")
    assert (both.plan.verdict.placement, both.quality.band) == ("gpu", "good")


@pytest.mark.parametrize("fields", [{}, {"purpose": AGENT}])
def test_a_q8_0_cache_is_offered_to_buy_a_longer_context(fields):
    asked = problem(DENSE, machine(24), **fields)
    longest = fit(asked, "max")
    (longer,) = [trade for trade in trades(asked, longest) if trade.kind == "cache+context"]
    assert longer.flags[args.CONTEXT] > 1.5 * longest.estimate.context
    assert asked.plan(longer.flags).verdict.placement == "gpu"


def test_no_trade_keeps_a_shorter_context_that_is_still_past_the_trained_length():
    found = [trade for trade in offered(problem(DENSE, machine(12), "-c 65536")) if "context" in trade.kind]
    assert all(trade.flags[args.CONTEXT] <= 40960 for trade in found)


def test_a_file_that_never_loads_is_not_tuned(monkeypatch):
    asked, measured, estimate = problem("mellum2-12b-a2.5b-q4_k_m", machine(5), build=9222), [], engine.estimate
    monkeypatch.setattr(engine, "estimate", lambda *parts: measured.append(parts[1]) or estimate(*parts))
    assert fit(asked).estimate.refusal
    assert not any(args.UBATCH in flags or args.PARALLEL in flags for flags in measured)


@pytest.mark.parametrize(("name", "gib", "kind"), [(MIXTURE, 24, "context"), (DENSE, 18, "quant")])
def test_other_trades_leave_out_a_typed_placement_that_is_slow_and_say_so(name, gib, kind):
    first, *others = offered(problem(name, machine(gib), "-ngl 20"), others=True)
    assert first.kind == "placement" and kind in [each.kind for each in others]
    assert all(
        each.flags[args.GPU_LAYERS] > 40 and each.sentence.endswith("on top of dropping -ngl 20.") for each in others
    )


def test_a_typed_micro_batch_that_costs_much_is_said_unasked():
    asked = problem(MIXTURE, machine(12), "-c 65536 -ngl 99 --cpu-moe -ub 512", purpose=AGENT)
    said = asked.runtime.correction(asked, asked.plan(asked.flags))
    assert said.is_free and said.flags[args.UBATCH] > 512
    assert said.sentence.endswith("That is without -ngl 99 --cpu-moe -ub 512.")


def test_a_typed_placement_that_adds_to_paging_is_named_and_hides_no_trade():
    asked = problem(MIXTURE, machine(8, ram=8), "--cpu-moe")
    assert (plan := fit(asked)).verdict.paged
    assert plan.notes[0] == "--cpu-moe is in the way: without it less is read from disk."
    found = offered(asked, others=True)
    assert found and all(each.plan.verdict.fits and each.sentence.endswith("without --cpu-moe.") for each in found)


def test_the_longest_context_does_not_call_its_own_flags_second_best():
    asked = problem("glm-4.5-air-q4_k_m", machine(23.5, ram=64), purpose=AGENT)
    assert trades(asked, fit(asked, "max"))[0].sentence.startswith("With fewer layers on the GPU")


def test_the_verdict_tells_of_weights_that_left_the_layers_on_the_gpu():
    asked = problem(DENSE, machine(24), "-ngl 50 --n-cpu-ffn 64")
    sentence = asked.plan(asked.flags).verdict.sentence
    tensors = standins.model(DENSE).tensors
    moved = sum(tensors[f"blk.{n}.ffn_{part}.weight"].bytes for n in range(15, 64) for part in ("up", "gate", "down"))
    in_ram = f"{moved / GIB:.1f} GiB of their feed-forward weights in RAM"
    assert sentence == f"Fits with 50 of 65 layers on the GPU, and {in_ram}."


def test_a_typed_count_of_layers_that_a_trade_meets_stays():
    found = offered(problem("llama-3.3-70b-q4_k_m", machine(11.6, ram=18), "-ngl 99"), others=True)
    whole = [each for each in found if each.plan.estimate.gpu_layers == 81]
    assert whole and all(each.flags[args.GPU_LAYERS] == 99 and "-ngl" not in each.sentence for each in whole)
