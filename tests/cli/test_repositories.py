import re
import shlex
from dataclasses import replace
from urllib.request import Request, urlopen

import pytest
from support import checkpoints, standins
from support.command_line import ask, run, words_of

from gguf_planner.planner.planner import Planner
from tools.oracle import companion_standins, standin

MACHINE = ("--gpu", "RTX 4090", "--ram", "64GiB")


@pytest.fixture
def repository(hub):
    folder = hub.root / "maker/Llama-GGUF"
    standins.write("llama-3.1-8b-q4_k_m", folder / "Llama-Q4_K_M.gguf")
    standins.write("llama-3.3-70b-q4_k_m", folder / "Q8_0/Llama-Q8_0.gguf", shards=2)
    return "maker/Llama-GGUF"


@pytest.mark.parametrize("scheme", ["", "hf://", "ms://"])
def test_a_hub_gives_the_figures_of_the_file(hub, repository, scheme):
    remote = ask("estimate", f"{scheme}{repository}:q4_k_m", *MACHINE)
    local = ask("estimate", hub.root / repository / "Llama-Q4_K_M.gguf", *MACHINE)
    assert remote["devices"] == local["devices"]
    assert "Llama-Q4_K_M.gguf" in remote["command"]
    assert set(hub.sent) == {f"{repository}/Llama-Q4_K_M.gguf"}


def test_files_lists_shards_in_order(repository):
    variants = ask("files", repository)["variants"]
    assert [(each["quant"], each["role"], len(each["files"])) for each in variants] == [
        ("Q4_K_M", "model", 1),
        ("Q8_0", "model", 2),
    ]
    assert "Q8_0/Llama-Q8_0-00001-of-00002.gguf and 1 more" in run("files", repository).stdout


@pytest.mark.parametrize("name", ["hf", "ms"])
def test_search(repository, name):
    (found,) = ask("search", "llama", "--hub", name)["models"]
    assert (found["id"], found["hub"], found["gated"]) == (repository, name, False)


def test_an_absent_quant_lists_the_choices(repository):
    done = run("estimate", f"{repository}:Q5_K_M", *MACHINE)
    assert (done.status, "Q4_K_M, Q8_0" in done.stderr) == (1, True)


def test_a_grid_cell_is_what_estimate_says_of_its_flags(repository):
    grid = ask("grid", repository, *MACHINE)
    cells = {(cell["quant"], cell["context"]): cell for cell in grid["cells"]}
    assert {context for _, context in cells} == {4096 << step for step in range(6)}
    assert (cells["Q4_K_M", 8192]["placement"], cells["Q8_0", 8192]["placement"]) == ("gpu", "partial")
    assert grid["recommended"]["quant"] == "Q4_K_M"
    again = ask("estimate", f"{repository}:Q8_0", *MACHINE, "--purpose=chat", f"--flags={cells['Q8_0', 8192]['flags']}")
    assert (again["fits"], again["speed"]["generate"]) == (True, cells["Q8_0", 8192]["generate"])


def test_fit_offers_the_smaller_quant(repository):
    result = ask("fit", f"{repository}:Q8_0", *MACHINE, "--context", "16k")
    assert (result["fits"], result["context"]) == (True, 16384)
    assert "Q4_K_M" in [each["quant"] for each in result["suggestions"]]


def test_the_projector_comes_with_a_repository_but_not_with_a_file(hub):
    folder = hub.root / "maker/gemma-GGUF"
    model = standins.write("gemma-3-4b-q4_k_m", folder / "gemma-3-4b-Q4_K_M.gguf")
    projector = standins.write("mmproj-gemma-3-4b-f16", folder / "mmproj-gemma-3-4b-F16.gguf")

    def weights(source, flags=""):
        return ask("estimate", source, *MACHINE, f"--flags={flags}")["devices"][0]["weights"]

    alone, both = weights(model), weights(model, f"--mmproj {shlex.quote(str(projector))}")
    assert both - alone == pytest.approx(projector.stat().st_size, rel=0.01)
    assert weights("maker/gemma-GGUF") == weights(model, f"--mmproj {projector.name}") == both
    assert weights("maker/gemma-GGUF", "--no-mmproj") == weights("maker/gemma-GGUF", "--language-model-only") == alone


@pytest.mark.parametrize("scheme", ["hf://", "ms://"])
def test_a_safetensors_repository(hub, scheme):
    checkpoints.smollm2().write(hub.root / "maker/smol")
    result = ask("estimate", f"{scheme}maker/smol", *MACHINE)
    assert result["devices"][0]["weights"] == 269_030_016
    assert "vllm serve maker/smol" in result["command"]


def test_the_grid_for_embeddings_gives_the_speed_of_reading(repository):
    text = run("grid", repository, *MACHINE, "--purpose=embeddings").stdout
    assert re.search(r"Q4_K_M .* GPU, \d,\d00 t/s", text)


def test_the_most_users_are_counted_with_the_context_that_each_slot_has(repository):
    text = run("fit", repository, *MACHINE, "--users=4", "--flags=-np 2").stdout
    assert "Users whose caches all stay on the GPU, with 8,192 tokens each" in text


@pytest.mark.parametrize(("card", "on_gpus"), [("RTX 4090", True), ("RTX 3060 12GB", False)])
def test_the_most_users_come_with_what_limits_them_and_their_speed(tmp_path, card, on_gpus):
    asked = "fit", standins.write("qwen3-32b-q4_k_m", tmp_path / "model.gguf"), "--gpu", card, "--ram=64GiB"
    two = ask(*asked, "--users=2")
    most = ask(*asked, f"--users={two['most_users']}")
    assert two["most_users_on_gpus"] is on_gpus
    assert two["most_users_generate"] == pytest.approx(most["speed"]["generate"], rel=0.15)
    assert ("wholly in RAM" in run(*asked, "--users=2").stdout) != on_gpus


def test_a_trade_shows_a_drafts_range_and_an_embedding_has_no_first_token(tmp_path):
    model, draft = (
        standins.write(name, tmp_path / name / "m.gguf") for name in ("qwen3-32b-q4_k_m", "qwen3-0.6b-bf16")
    )
    drafting = run("fit", model, *MACHINE, "--context=16k", f"--flags=-md {shlex.quote(str(draft))}").stdout
    assert re.search(r"times as quick\. \(\d+ to \d+ tokens/s", drafting)
    embedding = run("fit", draft, *MACHINE, "--purpose=embeddings").stdout
    assert "(prompts at" in embedding and "first token" not in embedding


def test_mtp_brings_the_repositorys_draft_file(hub):
    folder, name = hub.root / "maker/Qwen-GGUF", "qwen3.6-35b-a3b-mtp-q6_k"
    standins.write("qwen3.5-35b-a3b-q4_k_m", folder / "Qwen-Q4_K_M.gguf")
    draft = standin.write(companion_standins.described(f"mtp:{name}"), folder / "mtp-Qwen-Q6_K.gguf")
    brought = ask("estimate", "maker/Qwen-GGUF", *MACHINE, "--flags=--spec-type draft-mtp")
    named = ask("estimate", "maker/Qwen-GGUF", *MACHINE, f"--flags=--spec-type draft-mtp -md {draft.name}")
    assert brought["devices"] == named["devices"]
    assert brought["devices"][0]["parts"]


def test_a_modelscope_command_has_an_address_that_ends_in_the_files_name(repository):
    _, flag, address, *_ = words_of(ask("estimate", f"ms://{repository}:Q8_0", *MACHINE)["command"])
    assert (flag, address.rpartition("/")[2]) == ("-mu", "Llama-Q8_0-00001-of-00002.gguf")
    with urlopen(Request(address, headers={"Range": "bytes=0-3"})) as reply:
        assert reply.read() == b"GGUF"


@pytest.mark.usefixtures("for_sh")
def test_a_command_goes_to_the_mirror_in_the_settings(hub, repository):
    assert ask("estimate", repository, *MACHINE)["command"].startswith("llama-server -hf")
    Planner().change_settings(lambda settings: replace(settings, endpoints={"hf": hub.url}))
    assert ask("estimate", repository, *MACHINE)["command"].startswith(f"HF_ENDPOINT={hub.url} llama-server -hf")


def test_caches_that_were_sent_to_the_ram_are_not_said_to_stay_on_the_gpu(repository):
    assert ask("fit", repository, *MACHINE, "--users=2", "--flags=-nkvo")["most_users_on_gpus"] is False
