"""What is judged from the headers at hand: a folder's other quants, and the star of a repository seen before."""

import os

from support import quants, standins
from support.command_line import ask

from gguf_planner.core.units import GIB
from gguf_planner.machines.options import MachineOptions
from gguf_planner.planner.advice.quants import at_hand
from gguf_planner.planner.advice.star import star_at_hand
from gguf_planner.planner.plan.request import Request
from gguf_planner.planner.planner import Planner
from tools.oracle import standin

MODEL, REPOSITORY = "qwen3-8b-q4_k_m", "example/Model-GGUF"
REQUEST = Request(source=REPOSITORY, machine=MachineOptions(gpus=("RTX 4090",), ram=64 * GIB))


def offered_quants(folder):
    answer = ask("fit", folder / "Model-Q2_K.gguf", "--gpu=RTX 4090", "--ram=64")
    return [each["quant"] for each in answer["suggestions"] if each["quant"]]


def test_a_damaged_neighbour_spoils_no_answer(tmp_path):
    folder, described = quants.publish(tmp_path, "Model-GGUF", MODEL, ("Q2_K", "Q6_K")), standins.description(MODEL)
    stray = ["blk.9000.attn_q.weight", [256, 256], "Q4_K"]
    standin.write(described | {"tensors": [*described["tensors"], stray]}, folder / "Model-Q4_K_M.gguf")
    assert offered_quants(folder) == ["Q6_K"]


def test_a_neighbour_that_is_still_on_its_way_hides_no_other(tmp_path):
    folder = quants.publish(tmp_path, "Model-GGUF", MODEL, ("Q2_K", "Q5_K_M", "Q8_0"))
    os.truncate(folder / "Model-Q8_0.gguf", 4 * GIB)
    assert offered_quants(folder) == ["Q5_K_M"]


def test_a_header_that_could_not_be_read_is_tried_again(tmp_path):
    folder, planner = quants.publish(tmp_path, "Model-GGUF", MODEL, ("Q2_K",)), Planner()
    listing, path = planner.listing(str(folder)), folder / "Model-Q2_K.gguf"
    away = path.rename(tmp_path / "away")
    assert at_hand(listing, listing.models[0], planner.sources) is None
    away.rename(path)
    assert at_hand(listing, listing.models[0], planner.sources).layers == 36


def test_a_star_at_hand_makes_no_request_and_leaves_the_open_model_alone(hubs, monkeypatch):
    quants.publish(hubs.root, REPOSITORY, MODEL, ("Q4_K_M", "Q8_0"))
    planner = Planner()
    assert star_at_hand(planner, REQUEST) is None and not hubs.requests
    subject = planner.open(planner.listing(REPOSITORY))
    requests = len(hubs.requests)
    assert star_at_hand(planner, REQUEST).variant.quant == "Q8_0"
    assert planner.sources.cached_model(subject.listing, subject.variant) is subject.model
    monkeypatch.setenv("LLAMA_ARG_SPEC_DRAFT_HF_REPO", "example/Draft-GGUF")
    assert star_at_hand(planner, REQUEST) is None
    assert len(hubs.requests) == requests
