"""Several models planned together."""

from dataclasses import replace

import pytest

from gguf_planner.core.units import GIB, MIB
from gguf_planner.machines.options import MachineOptions
from gguf_planner.planner.configs.opening import config_in
from gguf_planner.planner.planner import Planner
from gguf_planner.planner.stack.files import as_file, stack_in
from gguf_planner.planner.stack.member import Member, Stack, name_for
from gguf_planner.planner.stack.planning import plan_stack, planned_again
from gguf_planner.planner.stack.totals import all_fit
from gguf_planner.planner.stack.trades import trades_for
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.server.access import PORT
from tools.oracle.stacks import file_of, seeded

SMALL, MEDIUM, LARGE = "llama-3.2-1b-q8_0", "llama-3.1-8b-q4_k_m", "qwen3-32b-q4_k_m"
MIXTURE, EMBEDDER = "qwen3-30b-a3b-q4_k_m", "bge-m3-f16"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture
def planned(folder):
    """Each model is a stand-in's name, then its flags. They are named a, b, c and d."""

    def plan(*models, gpus=("RTX 3090",), ram=64, sets=(), purpose=None, **machine):
        pairs = (each.partition(" ") for each in models)
        members = tuple(
            Member(name=name, source=file_of(model, folder), flags=flags, purpose=purpose)
            for name, (model, _, flags) in zip("abcd", pairs, strict=False)
        )
        planner, options = Planner(), MachineOptions(gpus=gpus, ram=ram and ram * GIB, **machine)
        return plan_stack(planner, Stack(members=members, sets=sets), planner.machine(options))

    return plan


def places(plan):
    return [model.answer.verdict.placement for model in plan.models]


def test_the_first_has_the_gpu_and_an_embedder_keeps_it_even_when_last(planned):
    plan = planned(MEDIUM, "qwen3-8b-q4_k_m", EMBEDDER, gpus=("RTX 3060 12GB",))
    assert places(plan) == ["gpu", "partial", "gpu"]
    assert plan.sentence == "All 3 models stay loaded."
    assert 512 * MIB <= plan.verdict.devices[0].spare < 900 * MIB


def test_each_goes_on_the_card_that_lets_all_be_whole(planned):
    plan = planned(MEDIUM, LARGE, gpus=("RTX 3090", "RTX 4060"))
    assert [model.used for model in plan.models] == [(1,), (0,)]
    assert places(plan) == ["gpu", "gpu"]
    assert plan.models[0].answer.case.visible_devices == "1"
    assert plan.models[0].peaks[0] == plan.models[1].peaks[1] == 0


def test_with_room_for_all_the_quickest_card_is_used(planned):
    plan = planned(MEDIUM, EMBEDDER, gpus=("RTX 3060 12GB", "RTX 4090"))
    assert [model.used for model in plan.models] == [(1,), (1,)]


def test_a_larger_micro_batch_waits_for_a_later_models_weights(planned):
    (alone,) = planned(f"{MIXTURE} -c 16384", purpose="documents").models
    plan = planned(f"{MIXTURE} -c 16384", "qwen3.5-4b-joined-q4_k_m -c 16384", purpose="documents")
    assert alone.peaks[0] + plan.models[1].peaks[0] + 512 * MIB > plan.machine.gpus[0].free
    assert places(plan) == ["gpu", "gpu"]


def test_room_that_one_model_did_not_take_up_goes_to_another(planned):
    gpus = "RTX 4060", "P40", "RTX 4070"
    plan = planned("gpt-oss-20b-mxfp4 -c 8192", "gemma-3-27b-q4_k_m -c 8192 -np 2", gpus=gpus, purpose="agent")
    assert places(plan) == ["gpu", "gpu"]


def test_a_later_typed_placement_is_left_its_room(planned):
    plan = planned(LARGE, f"{MEDIUM} -ngl 99 -c 16384")
    assert places(plan) == ["partial", "gpu"]
    assert plan.verdict.fits


def test_a_second_mixture_keeps_its_attention_on_the_gpu(planned):
    plan = planned(MIXTURE, "gpt-oss-20b-mxfp4", gpus=("RTX 4070",))
    assert [model.answer.estimate.gpu_layers for model in plan.models] == [49, 25]
    assert plan.models[0].peaks[0] > 3 * plan.models[1].peaks[0]


def test_prompt_caches_share_the_ram_by_priority(planned):
    plan = planned(SMALL, SMALL, f"{SMALL} -cram 1000", ram=10)
    first, second, typed = (model.answer.flags[args.CACHE_RAM] for model in plan.models)
    assert first > second > 0
    assert typed == 1000
    assert 8 * GIB < plan.total.host.peak <= 10 * GIB


def test_unified_memory_counts_once(planned):
    plan = planned(LARGE, MEDIUM, gpus=("M4 Pro 48GB",), ram=None)
    gpu, host = plan.verdict.devices
    assert places(plan) == ["gpu", "gpu"]
    assert host.shared == gpu.needed == sum(model.peaks[0] for model in plan.models)
    assert gpu.needed + host.needed <= plan.machine.host.free


def test_a_card_that_typed_flags_leave_in_sight_is_charged_a_context(planned):
    (model,) = planned(f"{MEDIUM} -dev CUDA1", gpus=("2x RTX 3090",)).models
    assert model.used == (1,)
    assert model.uses[0].total == model.uses[0].overhead == model.uses[1].overhead > 0


def test_other_backends_are_told_their_device(planned):
    plan = planned(LARGE, MEDIUM, gpus=("24GiB", "8GiB"), backend="vulkan")
    assert [model.answer.flags[args.DEVICES] for model in plan.models] == [("Vulkan0",), ("Vulkan1",)]


def test_ports_differ_and_a_typed_one_is_kept(planned):
    plan = planned(SMALL, f"{SMALL} --port 8080", f"{SMALL} --port 8080")
    assert [model.answer.flags[PORT] for model in plan.models] == [8081, 8080, 8082]


def test_where_not_all_can_stay_it_says_which(planned):
    plan = planned(LARGE, LARGE, EMBEDDER, "llama-3.3-70b-q4_k_m -ngl 99 -lm none", ram=12)
    assert plan.verdict.fits is False
    assert plan.sets == (("a", "c"), ("b", "c"))
    assert plan.sentence == "They cannot all stay loaded, but a and c can. Too big even alone: d."
    assert "m1 & m3" in as_file(plan, "llama-swap")[0]


def test_every_trade_does_what_it_says(planned):
    plan = planned(f"{MEDIUM} -c 65536", f"{MEDIUM} -c 65536", ram=3)
    trades = trades_for(plan)
    assert plan.verdict.fits is False
    assert any("q8_0 caches" in trade.sentence for trade in trades)
    assert all(planned_again(plan, trade.stack).verdict.fits for trade in trades)


def test_a_model_that_is_left_no_gpu_is_still_advised(planned):
    plan = planned(f"{MIXTURE} -c 32768", "qwen3-8b-q4_k_m", EMBEDDER, gpus=("RTX 4090",), ram=32)
    assert places(plan) == ["gpu", "cpu", "gpu"]
    assert all(planned_again(plan, trade.stack).verdict.fits for trade in trades_for(plan))


def test_models_that_a_file_swaps_each_have_the_whole_card(planned):
    plan = planned(LARGE, MIXTURE, EMBEDDER, sets=(("a", "c"), ("b", "c")))
    assert places(plan) == ["gpu"] * 3
    assert plan.sets == (("a", "c"), ("b", "c"))
    assert trades_for(plan) == ()


def test_a_model_that_cannot_load_costs_only_itself(planned):
    plan = planned(f"{SMALL} -dev CUDA7", "mmproj-gemma-3-4b-f16", SMALL)
    assert [each.member.name for each in plan.failures] == ["a", "b"]
    assert plan.sets == (("c",),)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("C:\\models\\Qwen3 [new]-00001-of-00003.gguf", "qwen3-new"),
        ("unsloth/Qwen3-8B-GGUF:Q4_K_M", "qwen3-8b-q4_k_m"),
        ("https://example.org/m.gguf?token=abc", "m-2"),
    ],
)
def test_names(source, name):
    assert name_for(source, ["m"]) == name


def said(plan):
    return [(each.name, set(each.answer.flags.without(PORT).entries), each.peaks) for each in plan.models], plan.sets


def reopened(plan, text):
    planner = Planner()
    return plan_stack(planner, stack_in(config_in(planner, text)), plan.machine, subjects=plan.subjects)


@pytest.mark.parametrize("seed", range(8))
def test_seeded_stacks_fit_keep_what_was_typed_and_come_back_from_each_format(seed, folder):
    planner, (stack, options) = Planner(), seeded(seed, folder)
    plan = plan_stack(planner, stack, planner.machine(options))
    assert plan.sets and not plan.failures
    assert all(all_fit(plan.of(names), plan.machine) for names in plan.sets if len(names) > 1)
    for member, model in zip(stack.members, plan.models, strict=True):
        assert set(require(member.flags).entries) <= set(model.answer.flags.entries)
        assert {args.CONTEXT, args.GPU_LAYERS, PORT} <= set(model.answer.flags)
        assert model.used == model.seen or model.process.is_tied
    for form in ("ini", "llama-swap", "compose"):
        again = reopened(plan, as_file(plan, form)[0])
        assert said(again) == said(plan), form
        assert [each.purpose for each in again.stack.members] == [each.purpose for each in stack.members]


def test_a_saved_stack_is_planned_anew_but_for_what_was_edited(planned):
    plan = planned(f"{LARGE} -ctk q8_0", MEDIUM, purpose="documents")
    text = as_file(plan, "ini")[0].replace("ctx-size = 32768", "ctx-size = 4096", 1)
    members = stack_in(config_in(Planner(), text)).members
    assert members == (replace(plan.stack.members[0], flags="-c 4096 -ctk q8_0"), plan.stack.members[1])


def test_the_routers_file_names_devices_and_has_room_for_idle_contexts(planned):
    plan = planned(MEDIUM, LARGE, gpus=("RTX 3090", "RTX 4060"))
    text, notes = as_file(plan, "ini")
    as_written = reopened(plan, text.partition("; gguf-planner")[0])
    assert notes and "device = CUDA1" in text
    assert as_written.verdict.fits
    assert all(all(model.peaks) for model in as_written.models)


@pytest.mark.parametrize("first", ["", "CUDA_VISIBLE_DEVICES=0 llama-server"])
def test_a_models_own_cards_and_port_come_back_from_presets(first, planned):
    second = "CUDA_VISIBLE_DEVICES=1 llama-server -c 4096 --port 9001"
    plan = planned(f"{SMALL} {first}", f"{SMALL} {second}", gpus=("RTX 3090", "RTX 4060"))
    text = as_file(plan, "ini")[0]
    as_written = text.partition("; gguf-planner")[0]
    assert "CUDA_VISIBLE_DEVICES" not in as_written
    assert [model.used for model in reopened(plan, as_written).models] == [(0,), (1,)]
    assert reopened(plan, text).stack == plan.stack


def test_a_hybrid_with_ram_to_spare_is_planned_as_keeping_its_checkpoints(planned):
    [model] = planned("qwen3.5-35b-a3b-q4_k_m", gpus=("RTX 4080",)).models
    assert not any("-ctxcp" in note for note in model.answer.notes)
    assert not model.answer.flags.only(args.PARALLEL, args.CHECKPOINTS).entries
