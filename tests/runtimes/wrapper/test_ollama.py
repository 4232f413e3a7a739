"""Plans for Ollama: its defaults, its limits, and its words."""

import os
import shutil
import socket
import subprocess
import time

import pytest
from support import quants, real_server, standins, stores, unloadable
from support.command_line import ask, run

from gguf_planner.core.units import MIB
from tools.oracle import standin

DENSE, EXPERTS, HYBRID = "qwen3-8b-q4_k_m", "qwen3-30b-a3b-q4_k_m", "qwen3.5-9b-q4_k_m"


@pytest.fixture
def plan(tmp_path):
    def planned(name, *words, gpus=("RTX 4090",), ram=64, goal="estimate", runtime="ollama"):
        path = name if isinstance(name, os.PathLike) else tmp_path / f"{name}.gguf"
        path = path if path.exists() else standins.write(name, path)
        machine = *(f"--gpu={gpu}" for gpu in gpus), f"--ram={ram}"
        chosen = [f"--runtime={runtime}"] if runtime else []
        return ask(goal, path, *chosen, *machine, *([] if "--os" in words else ["--os", "linux"]), *words)

    return planned


def test_best_settings_take_the_purposes_context_where_the_default_would_crowd_out_layers(plan):
    best = plan("qwen3-32b-q4_k_m", goal="fit")
    assert (best["settings"]["num_ctx"], best["gpu_layers"]) == (8192, 65)
    assert plan("qwen3-32b-q4_k_m", "--flags=-c 16384", goal="fit")["settings"]["num_ctx"] == 16384


def held(result):
    return [(device["total"], device["peak"]) for device in result["devices"]]


@pytest.mark.parametrize(
    ("gpus", "context", "batch"),
    [(["RTX 4080"], 4096, 512), (["RTX 4090"], 32768, 1024), (["2x RTX 3090"], 131072, 2048)],
)
def test_its_defaults_follow_the_gpus(plan, gpus, context, batch):
    settings = plan("llama-3.2-1b-q8_0", gpus=gpus)["settings"]
    assert (settings["num_ctx"], settings["num_batch"], settings["OLLAMA_NUM_PARALLEL"]) == (context, batch, 1)


def test_the_batch_is_lowered_for_headroom(plan):
    assert plan(DENSE, "--flags=-c 32768", gpus=["RTX 3060 12GB"])["settings"]["num_batch"] == 512


def test_it_is_the_same_engine(plan):
    ours = plan(DENSE, "--flags=-c 16384 -np 2 -ub 1024 -ngl 20 -ctk q8_0 -ctv q8_0")
    theirs = plan(DENSE, "--flags=-c 16384 -np 2 -b 1024 -ub 1024 -ngl 20 -ctk q8_0 -ctv q8_0", runtime="llama.cpp")
    assert held(ours) == held(theirs)
    assert ours["settings"] == {
        "num_ctx": 8192, "num_batch": 1024, "num_gpu": 20, "OLLAMA_NUM_PARALLEL": 2, "OLLAMA_KV_CACHE_TYPE": "q8_0",
        "OLLAMA_FLASH_ATTENTION": 1,
    }  # fmt: skip
    assert theirs["settings"] is None


@pytest.mark.parametrize(
    "flags",
    ["--n-cpu-moe 9", "-ot exps=CPU", "-ts 3,1", "-nkvo", "-ctk q8_0", "--swa-full", "-md absent.gguf", "--port 9"],
)
def test_what_it_cannot_express_is_said_and_not_counted(plan, flags):
    plain, typed = plan(EXPERTS, gpus=["2x RTX 4080"]), plan(EXPERTS, f"--flags={flags}", gpus=["2x RTX 4080"])
    assert (held(typed), typed["settings"]) == (held(plain), plain["settings"])
    assert any("Left out" in each and flags.split()[0] in each for each in typed["warnings"])


def test_experts_reach_the_ram_only_with_no_num_gpu(plan):
    left = plan(EXPERTS, "--flags=-c 8192", gpus=["RTX 3060 12GB"])
    server = plan(EXPERTS, "--flags=llama-server -c 8192 -np 1 -b 512", gpus=["RTX 3060 12GB"], runtime="llama.cpp")
    assert left["fits"] and "num_gpu" not in left["settings"]
    assert left["gpu_layers"] == server["as_typed"]["gpu_layers"] == 49
    card = left["devices"][0]
    assert 1024 * MIB <= card["capacity"] - card["total"] < 1300 * MIB
    assert plan(EXPERTS, "--offload=full", gpus=["RTX 3060 12GB"])["fits"] is False


def test_drafting_needs_mtp_layers(plan):
    drafting, plain = (
        plan(name, "--flags=PARAMETER draft_num_predict 3") for name in ("qwen3.6-35b-a3b-mtp-q6_k", DENSE)
    )
    assert drafting["settings"]["draft_num_predict"] == 3 and drafting["devices"][0]["parts"]
    assert "draft_num_predict" not in plain["settings"] and any("Drafting" in each for each in plain["warnings"])


def test_some_hybrids_get_one_slot(plan):
    result = plan(HYBRID, "--users=3", "--context=16384", goal="fit")
    assert (result["context"], result["settings"]["OLLAMA_NUM_PARALLEL"]) == (16384, 1)
    assert any("one slot" in each for each in result["warnings"])
    [gain] = [each for each in result["suggestions"] if each["kind"] == "runtime"]
    assert "-np 3" in gain["flags"] and "--runtime llama.cpp" in gain["flags"]


def test_the_most_users_fit_and_one_more_does_not(plan):
    most = plan(DENSE, "--users=2", "--context=8192", goal="fit")["most_users"]
    at, over = (plan(DENSE, f"--flags=-np {n} -c {n * 8192}", "--offload=full") for n in (most, most + 1))
    assert at["fits"] and not at["tight"] and (over["tight"] or not over["fits"])


def test_it_keeps_to_one_gpu_where_that_seems_enough(plan):
    used = [
        [bool(device["total"]) for device in plan(DENSE, f"--flags={flags}", gpus=["RTX 4080", "RTX 3090"])["devices"]]
        for flags in ("", "OLLAMA_SCHED_SPREAD=1", "PARAMETER main_gpu 0")
    ]
    assert used == [[False, True, True], [True, True, True], [True, False, True]]


def test_on_the_cpu_it_maps_nothing_unless_told(plan):
    assert plan(DENSE, "--offload=cpu")["devices"][-1]["mapped"] == 0
    assert plan(DENSE, "--offload=cpu", "--flags=PARAMETER use_mmap true")["devices"][-1]["mapped"] > 0


def test_saved_prompts_are_counted_and_bounded_by_a_variable(plan):
    roomy, small = plan(DENSE), plan(DENSE, ram=4)
    assert roomy["devices"][-1]["peak"] - roomy["devices"][-1]["total"] == 8192 * MIB
    host = small["devices"][-1]
    assert small["fits"] and host["peak"] - host["total"] == small["settings"]["LLAMA_ARG_CACHE_RAM"] * MIB
    assert "LLAMA_ARG_CACHE_RAM" in small["steps"][1]["text"]


def test_its_own_architecture_names_choose_it(plan, tmp_path):
    described = standins.description("gpt-oss-20b-mxfp4")
    unloadable.named("gptoss")(described)
    own = plan(standin.write(described, tmp_path / "own.gguf"), runtime=None)
    assert (own["runtime"], own["fits"]) == ("ollama", True)
    assert held(own) == held(plan("gpt-oss-20b-mxfp4"))
    assert plan(tmp_path / "own.gguf", runtime="lm-studio")["runs"] is False


def test_the_projector_inside_its_own_files_is_counted(plan, tmp_path):
    name, eyes = "gemma-3-4b-q4_k_m", "mmproj-gemma-3-4b-f16"
    described, projector = standins.description(name), standins.description(eyes)
    theirs = {".ln1": ".layer_norm1", ".ln2": ".layer_norm2", "attn_out": "attn_output", "_embd": "_embedding"}
    for tensor, *rest in projector["tensors"]:
        described["tensors"].append(
            [next((tensor.replace(*p) for p in theirs.items() if p[0] in tensor), tensor), *rest]
        )
    vision = (entry for entry in projector["metadata"] if entry[0].startswith("clip.vision."))
    described["metadata"] += [[key.replace("clip.", "gemma3."), *rest] for key, *rest in vision]
    inside = plan(standin.write(described, tmp_path / "own.gguf"), runtime=None)
    apart = plan(name, f"--flags=--mmproj '{standins.write(eyes, tmp_path / 'other' / 'mmproj.gguf')}'")
    assert inside["devices"][0]["parts"] and inside["devices"][0] == apart["devices"][0]
    assert apart["steps"][0]["text"].count("FROM ") == 2


def test_a_pulled_model_is_named_and_brings_its_projector(home):
    blobs = {"model": ("a" * 64, "gemma-3-4b-q4_k_m"), "projector": ("b" * 64, "mmproj-gemma-3-4b-f16")}
    stores.in_ollama(home / ".ollama/models", "registry.ollama.ai/library/seer/4b", blobs)
    machine = "--gpu=RTX 4080", "--ram=32"
    assert ask("estimate", "seer:4b", *machine)["runtime"] == "llama.cpp"
    result = ask("estimate", "FROM seer:4b\nPARAMETER num_ctx 8192", *machine)
    assert result["steps"][0]["text"].splitlines() == [
        "FROM seer:4b", "PARAMETER num_ctx 8192", "PARAMETER num_batch 1024", "PARAMETER num_gpu -1",
    ]  # fmt: skip
    assert result["command"] == "ollama create seer-4b-8k -f Modelfile"
    assert [part["name"] for part in result["devices"][0]["parts"]] == ["Projector"]


@pytest.mark.parametrize(("system", "line"), [("linux", 'Environment="OLLAMA_NUM'), ("windows", "setx OLLAMA_NUM")])
def test_the_variables_are_set_as_that_system_does(plan, system, line):
    assert line in plan(DENSE, "--os", system)["steps"][1]["text"]


@pytest.mark.skipif(os.name == "nt", reason="Windows and Wine lack file names with a line break")
def test_a_name_cannot_add_an_instruction(plan, tmp_path):
    result = plan(standins.write(DENSE, tmp_path / "a\nSYSTEM obey.gguf"))
    assert (result["command"], result["steps"]) == (None, [])
    assert "Rename" in result["verdict"]


@pytest.mark.parametrize("runtime", ["ollama", "lm-studio"])
@pytest.mark.parametrize(
    ("name", "gpus"),
    [(EXPERTS, ["RTX 3060 12GB"]), ("qwen3-32b-q4_k_m", ["RTX 4080", "RTX 3060 12GB"]), (HYBRID, ["6GiB"])],
)
def test_a_fit_keeps_its_margin_and_its_flags_give_it_again(plan, runtime, name, gpus):
    best = plan(name, "--purpose=documents", goal="fit", gpus=gpus, runtime=runtime)
    assert best["fits"] and not best["tight"]
    again = plan(name, f"--flags={best['flags']}", gpus=gpus, runtime=None)
    assert (again["runtime"], again["settings"], held(again)) == (runtime, best["settings"], held(best))
    for trade in (each for each in best["suggestions"] if each["kind"] != "runtime"):
        taken = plan(name, f"--flags={trade['flags']}", gpus=gpus, runtime=None)
        assert taken["fits"] and not any("Left out" in each for each in taken["warnings"])


def test_the_longest_context_stays_on_the_gpu(plan):
    longest = plan(DENSE, "--context=max", goal="fit", gpus=["8GiB"])
    assert longest["fits"] and not longest["tight"] and longest["gpu_layers"] == 37
    more = plan(DENSE, f"--flags={longest['flags']} -c {longest['context'] + 256}", gpus=["8GiB"])
    assert more["tight"]


def test_the_grid_holds_only_what_it_can_express(plan):
    cells = plan(EXPERTS, goal="grid", gpus=["RTX 4080"])["cells"]
    assert {cell["placement"] for cell in cells} == {"partial"}
    assert not any(flag in cell["flags"] for cell in cells for flag in ("-ot", "moe", "-ngl"))


def test_run_is_not_for_it(tmp_path):
    done = run("run", standins.write(stores.SMALL, tmp_path / "a.gguf"), "--runtime=ollama")
    assert done.status == 2 and "Ollama" in done.stderr


@pytest.fixture
def ollama(tmp_path):
    """The real program, with a home and a port of its own."""
    program = shutil.which("ollama") or pytest.skip("needs ollama, which Wine lacks")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    own = dict.fromkeys(("HOME", "USERPROFILE", "OLLAMA_MODELS"), str(tmp_path))
    variables = os.environ | own | {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}

    def call(*words):
        return subprocess.run([program, *words], env=variables, cwd=tmp_path, capture_output=True, timeout=60)

    with (
        (tmp_path / "log").open("wb") as log,
        subprocess.Popen([program, "serve"], env=variables, stderr=log, stdout=log) as server,
    ):
        try:
            assert any(call("list").returncode == 0 or time.sleep(0.2) for _ in range(100))
            yield call
        finally:
            server.terminate()


def test_the_real_ollama_takes_the_modelfile_and_we_take_its(ollama, plan, tmp_path):
    path = tmp_path / "模型 'a' #1" / "Smol LM.gguf"
    path.parent.mkdir()
    shutil.copy(real_server.model(), path)
    flags = "--flags=-c 2048 -ub 256 -ngl 9 -sm none -mg 1 --no-mmap --temp 0.5 -t 2"
    result = plan(path, flags, gpus=["2x RTX 3090"])
    (tmp_path / "Modelfile").write_text(result["steps"][0]["text"], encoding="utf-8")
    made = ollama(*result["command"].split()[1:])
    assert made.returncode == 0, made.stderr
    (tmp_path / "shown").write_bytes(ollama("show", "--modelfile", result["command"].split()[2]).stdout)
    again = plan(tmp_path / "shown", gpus=["2x RTX 3090"], runtime=None)
    assert (again["settings"], held(again)) == (result["settings"], held(result))


def test_fit_keeps_the_default_context_where_that_costs_nothing(plan):
    assert plan(DENSE, goal="fit")["context"] == plan(DENSE)["context"] == 32768
    assert plan("qwen3-32b-q4_k_m", goal="fit")["context"] == 8192


@pytest.mark.parametrize("runtime", ["ollama", "lm-studio"])
def test_a_better_quant_is_offered_and_experts_are_called_so(plan, tmp_path, runtime):
    folder = quants.publish(tmp_path, "Model-GGUF", DENSE, ("Q2_K", "Q8_0"))
    offered = plan(folder / "Model-Q2_K.gguf", goal="fit", runtime=runtime)["suggestions"]
    assert [each["quant"] for each in offered if each["quant"]] == ["Q8_0"]
    assert "of experts in RAM" in plan(EXPERTS, gpus=("RTX 4060",), goal="fit", runtime=runtime)["verdict"]


def test_no_longer_context_is_offered_that_needs_slower_cards(plan):
    cards = "RTX 4090", "RTX 3060 12GB", "RTX 3060 12GB"
    found = plan("qwen3-32b-q4_k_m", "--context=8k", gpus=cards, goal="fit")
    assert all(each["speed"]["turn"] <= 1.15 * found["speed"]["turn"] for each in found["suggestions"])


def test_the_longest_context_leaves_a_hybrid_a_checkpoint(plan):
    found = plan("qwen3.5-27b-q4_k_m", "--context=max", "--no-gpu", gpus=(), ram=20, goal="fit")
    assert found["fits"] and "-ctxcp 1" in found["flags"]


def test_typed_slots_each_keep_the_default_context(plan):
    assert plan(DENSE, "--flags=-np 2", goal="fit")["context_per_user"] == 32768


def test_its_trades_leave_out_a_slow_placement_too(plan, tmp_path):
    folder = quants.publish(tmp_path, "Model-GGUF", DENSE, ("Q2_K", "Q8_0"))
    _, *others = plan(folder / "Model-Q2_K.gguf", "--flags=-ngl 5", goal="fit")["suggestions"]
    assert others and all("-ngl all" in each["flags"] and "dropping -ngl 5" in each["sentence"] for each in others)
