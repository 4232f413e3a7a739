import pytest
from support import quants, standins
from support.command_line import ask
from support.hubs import reply

from tools.oracle import standin

REPOSITORY = "maker/Model-GGUF"
MODEL = "qwen3-30b-a3b-q4_k_m"


def offers(source, machine):
    return [each for each in ask("fit", source, *machine)["suggestions"] if each["quant"]]


def publish_with_fine_layers(hub):
    """Its smaller quant keeps at Q8_0 all that must stay on the GPU."""
    folder, described = quants.publish(hub.root, REPOSITORY, MODEL, ("Q8_0",)), standins.description(MODEL)
    tensors = [[name, shape, kind if kind == "F32" else type_of(name)] for name, shape, kind in described["tensors"]]
    standin.write(described | {"tensors": tensors}, folder / "Model-Q4_K_XL.gguf")
    return folder


def type_of(name):
    return "Q4_K" if "_exps" in name or name.startswith("token_embd") else "Q8_0"


@pytest.mark.parametrize("card", ["RTX 4080", "RTX 4090"])
def test_another_quants_flags_hold_once_it_is_opened(hub, card):
    folder, machine = publish_with_fine_layers(hub), ("--gpu", card, "--ram", "64GiB")
    found = offers(f"{REPOSITORY}:Q8_0", machine)
    assert found
    assert found == offers(f"{folder}:Q8_0", machine)
    for offer in found:
        opened = ask("estimate", f"{REPOSITORY}:Q4_K_XL", *machine, "--purpose=chat", f"--flags={offer['flags']}")
        assert (opened["fits"], opened["tight"], opened["speed"]) == (True, False, offer["speed"])
        assert "probably" not in offer["sentence"]


def test_only_the_headers_of_offered_quants_are_read(hub):
    quants.publish(hub.root, REPOSITORY, MODEL)
    offered = {each["quant"] for each in offers(f"{REPOSITORY}:Q8_0", ("--gpu", "RTX 4090", "--ram", "64GiB"))}
    read = {quant for quant in quants.MIXES if any(f"-{quant}.gguf" in str(each) for each in hub.requests)}
    assert offered
    assert offered < read <= {*offered, "Q8_0"}


@pytest.mark.parametrize("is_local", [False, True])
def test_a_quant_whose_header_is_damaged_is_not_offered(hub, is_local):
    folder = quants.publish(hub.root, REPOSITORY, MODEL, ("Q8_0", "Q4_K_M", "IQ4_XS"))
    source, machine = f"{folder if is_local else REPOSITORY}:Q8_0", ("--gpu", "RTX 4090", "--ram", "64GiB")
    with (folder / "Model-Q4_K_M.gguf").open("r+b") as file:
        file.write(b"\0" * 64)
    assert [each["quant"] for each in offers(source, machine)] == ["IQ4_XS"]


def test_a_quant_that_the_hub_fails_to_send_is_offered_from_its_size(hubs):
    quants.publish(hubs.root, REPOSITORY, MODEL, ("Q8_0", "Q4_K_M"))
    hubs.fail("Q4_K_M", reply(403))
    found = offers(f"hf://{REPOSITORY}:Q8_0", ("--gpu", "RTX 4090", "--ram", "64GiB"))
    assert [(each["quant"], "probably fits" in each["sentence"]) for each in found] == [("Q4_K_M", True)]
