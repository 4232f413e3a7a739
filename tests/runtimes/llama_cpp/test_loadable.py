"""Files and plans on which llama-server fails. The limits here are those at which the real server starts to fail."""

from dataclasses import replace
from itertools import pairwise

import pytest
from support import engine, problems, standins, unloadable
from support.command_line import ask

from gguf_planner.formats.gguf_model import assemble
from gguf_planner.ggml import builds
from gguf_planner.ggml.change import Assumed
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.context.aborts import BAD_SPLIT, LARGE_ACTIVATION
from gguf_planner.runtimes.llama_cpp.loader import demands
from gguf_planner.runtimes.llama_cpp.loader.faults import fault_of
from gguf_planner.runtimes.llama_cpp.models.architectures import every_row
from tools.oracle import measure
from tools.oracle.cuda import server

E4B, MIXTURE, SMALL = "gemma-4-e4b-q4_k_m", problems.MIXTURE, unloadable.SMALL
Q8 = "-ctk q8_0 -ctv q8_0"
CARD = ("--gpu", "RTX 4090", "--ram", "64", "--llama-build", "12651")


def altered(case, folder):
    return assemble([standins.header_of(unloadable.write(case, folder / "m.gguf"))])


@pytest.mark.parametrize("case", unloadable.CASES)
def test_a_file_that_cannot_load_is_answered_with_no_command(case, tmp_path):
    path = unloadable.write(case, tmp_path / "m.gguf")
    for goal in ("estimate", "fit"):
        result = ask(goal, path, *CARD, "--runtime=llama.cpp")
        assert (result["fits"], result["runs"], result["command"]) == (False, False, None)
        assert unloadable.CASES[case][2] in result["verdict"]


@pytest.mark.skipif(
    not (measure.HOME / "b9222").exists() or not server.available(), reason="needs the oracles, which Wine lacks"
)
@pytest.mark.parametrize("case", unloadable.CASES)
def test_the_real_servers_refuse_it_too(case, tmp_path):
    path, log = unloadable.write(case, tmp_path / "m.gguf"), []
    with pytest.raises(measure.RefusedError):
        measure.measure(path, 9222, 0, ["-c", "512"], log)
    newest = server.run(["llama-server", "-m", str(path), "-c", "512"], [server.Card.named("3090")], server.Work(0))
    assert not newest.survived
    assert unloadable.CASES[case][3] in "".join(log) + newest.load_log


@pytest.mark.parametrize("name", sorted(path.name[: -len(".json.gz")] for path in standins.ORACLE.glob("models/*")))
def test_every_stand_in_loads(name):
    model = standins.model(name)
    assert fault_of(model, builds.NEWEST) is None
    is_later = builds.ARCHITECTURES.get(model.architecture, 0) > 9222
    assert bool(fault_of(model, 9222)) == (is_later or name.startswith(("mamba-codestral", "qwen3.5-4b-joined")))


def test_the_table_covers_the_newest_build():
    assert all(map(demands.is_known, {*every_row(), *builds.ARCHITECTURES}))
    assert str(builds.NEWEST) in demands.TOKENIZERS


def test_a_newer_build_may_know_what_we_do_not(tmp_path):
    for case in unloadable.CASES:
        may_load = case in ("architecture", "unknown type", "extra", "tokenizer")
        assert (fault_of(altered(case, tmp_path), builds.NEWEST + 1) is None) == may_load, case


def test_with_no_llama_server_a_strange_architecture_is_planned(tmp_path):
    assert fault_of(altered("architecture", tmp_path), Assumed(builds.NEWEST)) is None


def test_only_its_own_files_are_said_to_load_in_ollama(tmp_path):
    faults = {case: fault_of(altered(case, tmp_path), builds.NEWEST) for case in unloadable.CASES}
    assert [case for case, fault in faults.items() if fault.ollama_loads] == ["gptoss", "vision"]


def test_a_type_loads_from_the_build_that_added_it():
    model = standins.model(SMALL)
    model = replace(model, tensors={name: tensor._replace(type=40) for name, tensor in model.tensors.items()})
    assert "NVFP4" in fault_of(model, 8296).reason
    assert fault_of(model, 8297) is None


def test_the_grid_judges_each_quant_by_its_own_types(tmp_path):
    asked, forked = problems.problem(SMALL, problems.machine(24)), altered("ik type", tmp_path)
    grid = asked.runtime.grid(replace(asked, model_set=replace(asked.model_set, model=forked)), [4096])
    quants = [Quant(name="Q8_0", bytes=forked.file_bytes, model=forked)]
    quants += [Quant(name=name, bytes=forked.file_bytes) for name in ("Q6_K", "IQ4_KS")]
    assert [grid.row(quant).cells[0].placement for quant in quants] == ["none", "gpu", "none"]


def test_a_draft_that_cannot_load_stops_the_server(tmp_path):
    asked = problems.problem(problems.SMALL, problems.machine(24))
    asked = replace(asked, model_set=replace(asked.model_set, draft=altered("cut", tmp_path)))
    assert asked.plan(asked.flags).verdict.sentence.startswith("The draft model")


@pytest.mark.parametrize(
    ("flags", "aborts"),
    [
        (f"{Q8} -ts 23,20", False),
        (f"{Q8} -ts 24,19", True),
        (f"{Q8} -ts 34,9", True),
        (f"{Q8} -ts 35,8", False),
        (f"{Q8} -ngl 36 -ts 27,9", True),
        ("-ts 23,20", True),
        ("-ts 34,9", False),
    ],
)
def test_splits_on_which_an_old_scheduler_aborts(flags, aborts):
    assert engine.estimate(E4B, flags, 2, "vulkan", 9222).refusal == (BAD_SPLIT if aborts else None)
    assert engine.estimate(E4B, flags, 2, "vulkan").refusal is None


def test_plans_steer_round_such_a_split_unless_it_was_typed():
    asked = problems.problem(E4B, problems.machine(24, 12), f"-c 8192 {Q8}", build=9222)
    assert asked.estimate(asked.flags).refusal
    assert asked.runtime.plan(asked, "full").verdict.placement == "gpu"
    small = replace(asked, machine=problems.machine(3.2, 3))
    plan = small.runtime.fit(small)
    assert plan.verdict.fits
    assert not small.estimate(plan.flags).refusal
    typed = asked.with_flags(asked.flags.set(args.TENSOR_SPLIT, (3.0, 1.0)).set(args.GPU_LAYERS, 99))
    assert typed.runtime.plan(typed).verdict.runs is False


def test_a_drafts_own_split_is_steered_too():
    machine, flags = problems.machine(24, 12, backend="vulkan"), "-c 8192 -md d.gguf -ctkd q8_0 -ctvd q8_0"
    asked = problems.problem("gemma-4-12b-q4_k_m", machine, flags, draft=E4B, build=9222)
    typed = asked.with_flags(asked.flags.set(args.TENSOR_SPLIT, (2.0, 1.0)).set(args.GPU_LAYERS, 99))
    assert typed.runtime.plan(typed).verdict.sentence == f"The draft model is the obstacle. {BAD_SPLIT}"
    assert asked.runtime.plan(asked, "full").verdict.fits


@pytest.mark.parametrize(
    ("name", "gpus", "flags", "build"),
    [(MIXTURE, (48,), "-fa off -c 65536 -ub 1024", 7444), (E4B, (24, 12), f"-c 8192 {Q8} -ngl 99 -ts 2,1", 9222)],
)
def test_no_trade_or_cell_has_flags_that_abort(name, gpus, flags, build):
    asked = problems.problem(name, problems.machine(*gpus, backend="vulkan"), flags, build=build)
    plan = asked.runtime.plan(asked)
    assert plan.estimate.refusal
    trades = asked.runtime.trades(asked, plan)
    assert trades[0].kind == "unblock"
    assert not any(asked.estimate(trade.flags).refusal for trade in trades)
    quant = Quant(name="Q4_K_M", bytes=asked.model_set.model.file_bytes, model=asked.model_set.model)
    assert asked.runtime.grid(asked, [plan.estimate.context]).row(quant).cells[0].placement == "none"


def test_the_smallest_of_sixteen_gpus_is_left_out():
    machine = problems.machine(*[24] * 5, 8, *[24] * 10)
    asked = problems.problem(SMALL, machine)
    plan = asked.runtime.plan(asked, "full")
    assert plan.verdict.fits
    assert set(machine.device_names) - set(plan.flags[args.DEVICES]) == {"CUDA5"}
    assert "16 GPUs" in engine.estimate(SMALL, "", 16).refusal


def test_an_activation_past_vulkans_limit_fails_only_on_old_builds():
    flags = "-fa off -c 65536"
    assert engine.estimate(MIXTURE, flags, 1, "vulkan", 7444).refusal == LARGE_ACTIVATION
    assert engine.estimate(MIXTURE, flags, 1, "vulkan", 9222).refusal is None
    asked = problems.problem(MIXTURE, problems.machine(48, backend="vulkan"), flags, build=7444)
    plan = asked.runtime.plan(asked, "full")
    assert (plan.verdict.fits, plan.flags[args.UBATCH]) == (True, 256)


def test_a_layers_cache_past_vulkans_limit_fails_on_any_build():
    assert "a layer's cache" in engine.outline(SMALL, f"-c {2**22}", 1, "vulkan").refusal
    assert engine.outline(SMALL, f"-c {2**22 - 256}", 1, "vulkan").refusal is None
    assert engine.outline(SMALL, f"-c {2**22}", 1, "cuda").refusal is None


@pytest.mark.parametrize("build", [9222, 12651])
def test_too_many_experts_outgrow_the_graph(build):
    def refusal(count):
        return engine.outline(MIXTURE, f"--override-kv qwen3moe.expert_used_count=int:{count}", build=build).refusal

    assert refusal(24) is None
    assert "25 experts" in refusal(25)


def test_overrides_reach_the_speed_and_the_trained_length(tmp_path):
    path = standins.write(MIXTURE, tmp_path / "m.gguf")

    def overriding(text, *more):
        return ask("fit", path, "--gpu", "RTX 5090", "--ram", "64", f"--flags=--override-kv {text}", *more)

    usual = overriding("qwen3moe.expert_used_count=float:16")["speed"]["generate"]  # the wrong type is ignored
    assert (
        overriding("qwen3moe.expert_used_count=int:8,qwen3moe.expert_used_count=int:16")["speed"]["generate"] == usual
    )
    assert overriding("qwen3moe.expert_used_count=int:16")["speed"]["generate"] < 0.9 * usual
    assert overriding("qwen3moe.context_length=int:12288", "--context", "max")["context"] == 12288


def test_an_override_can_supply_a_missing_key(tmp_path):
    path = unloadable.write("length key", tmp_path / "m.gguf")
    assert ask("estimate", path, *CARD, "--flags=--override-kv llama.context_length=int:8192")["runs"]


def test_a_posix_class_moves_the_experts():
    moved = engine.outline(MIXTURE, r"-ot 'blk\.[[:digit:]]+\.ffn_.*_exps=CPU'")
    assert moved.host.weights == engine.outline(MIXTURE, "--cpu-moe").host.weights > 16 * 2**30


@pytest.mark.parametrize(("context", "users", "total"), [(None, None, 4096), ("max", None, 4096), (2048, 3, 6144)])
def test_chameleon_is_planned_to_read_its_prompts_whole(context, users, total):
    asked = problems.problem("chameleon-7b-q4_k_m", problems.machine(24), users=users)
    plan = asked.runtime.fit(asked, context)
    assert (plan.estimate.context, plan.flags[args.UBATCH], plan.flags[args.BATCH]) == (total,) * 3
    assert "aborts" not in (asked.runtime.usable(asked, plan).limit or "")


@pytest.mark.parametrize("goal", ["estimate", "fit"])
@pytest.mark.parametrize("card", ["RTX 4090", "6GiB"])
def test_chameleons_command_reads_its_prompts_whole_by_default(tmp_path, goal, card):
    found = ask(goal, standins.write("chameleon-7b-q4_k_m", tmp_path / "model.gguf"), "--gpu", card, "--ram=64")
    for flags in (found["flags"], *(each["flags"] for each in found["suggestions"])):
        values = dict(pairwise(flags.split()))
        assert values["-ub"] == values.get("-b", values["-ub"]) == values["-c"]


def test_chameleons_typed_micro_batch_is_its_limit_and_a_longer_one_is_offered():
    asked = problems.problem("chameleon-7b-q4_k_m", problems.machine(24), "-ub 512")
    plan = asked.plan(asked.flags)
    assert "aborts on a prompt of over 512 tokens" in asked.runtime.usable(asked, plan).limit
    assert [trade.flags[args.UBATCH] for trade in asked.runtime.ways_out(asked, plan)] == [4096]
