"""What programs were promised. Add to these lists; never change or remove an entry."""

import dataclasses
import inspect

import pytest
from support import standins
from support.command_line import ask

import gguf_planner

MACHINE = (
    "gpus ram backend machine gpu_bandwidth ram_bandwidth llama_build margin depth purpose users workers rpc_workers "
    "runtime os"
)
FUNCTIONS = {"estimate": f"offload engine {MACHINE} pcie", "fit": f"context {MACHINE} pcie"}
TYPES = {
    "Result": "engine confidence runtime model context gpu_layers devices fits tight shortfall verdict flags command "
    "warnings speed pool missing suggestions machine rpc_servers conversions runs context_per_user as_typed "
    "llama_build llama_build_assumed shell settings steps purpose users most_users quality "
    "most_users_on_gpus most_users_generate",
    "AsTyped": "context gpu_layers fits verdict",
    "ModelInfo": "name kind architecture quant layers bytes base_model",
    "DeviceResult": "name kind weights context compute overhead total capacity fits mapped parts growth "
    "peak paged on_demand",
    "PartResult": "name weights context compute total unlimited",
    "SpeedResult": "generate prompt first_token turn depth drafted",
    "QualityResult": "band relative_loss approximate credit",
    "PoolResult": "bytes tokens sequences bytes_per_token",
    "Suggestion": "sentence flags quant kind speed quality",
    "RpcServer": "worker endpoint command",
}


def test_the_public_names():
    assert set(gguf_planner.__all__) == {*FUNCTIONS, *TYPES, "PlannerError", "__version__"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_signatures(name):
    parameters = inspect.signature(getattr(gguf_planner, name)).parameters
    assert list(parameters) == ["source", "flags", *FUNCTIONS[name].split()]
    assert [key for key, each in parameters.items() if each.default is each.empty] == ["source"]


@pytest.mark.parametrize("name", TYPES)
def test_the_fields(name):
    assert [field.name for field in dataclasses.fields(getattr(gguf_planner, name))] == TYPES[name].split()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_gives_what_its_subcommand_prints(tmp_path, name):
    path = standins.write("qwen3-30b-a3b-q4_k_m", tmp_path / "m.gguf")
    result = getattr(gguf_planner, name)(path, "-c 4096", gpus=[12 << 30], ram="64GiB")
    printed = ask(name, path, "--flags=-c 4096", "--gpu", "12GiB", "--ram", "64GiB")
    assert result.to_dict() == printed
    assert list(printed) == ["schema", *TYPES["Result"].split()]


def test_an_error_has_a_code_a_sentence_and_a_next_step(tmp_path):
    with pytest.raises(gguf_planner.PlannerError) as caught:
        gguf_planner.estimate(tmp_path / "absent.gguf", gpus=[])
    assert caught.value.code == "file-not-found"
    assert str(caught.value) == f"{caught.value.message} {caught.value.next_step}"
