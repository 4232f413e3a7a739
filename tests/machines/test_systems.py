"""What a card or an integrated GPU offers under each system. Figures are from public logs."""

import json

import pytest
from support import nvml, programs, standins
from support.command_line import ask, run
from support.problems import SMALL, problem

import gguf_planner
from gguf_planner.core.machine import Device
from gguf_planner.core.purpose import AGENT
from gguf_planner.core.units import GIB, MIB
from gguf_planner.ggml.backends.driver import CUDA_BASE
from gguf_planner.machines.options import MachineOptions
from gguf_planner.machines.probes import apple, ram, windows
from gguf_planner.machines.probes.listed import merge_listed
from gguf_planner.machines.reading import Reading, assemble
from gguf_planner.machines.resolve import resolve
from gguf_planner.machines.systems import this_system
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.system.folders import config_folder
from tools.benchmark import overheads

GPT_OSS = "gpt-oss-20b-mxfp4"


@pytest.fixture
def model(tmp_path):
    return standins.write(SMALL, tmp_path / "small.gguf")


def described(gpu, **options):
    return resolve(MachineOptions(gpus=(gpu,), **options))


def test_overheads_meet_their_targets_and_the_base_is_the_fitted_one():
    assert all(figure.met for figure in overheads.measure())
    assert overheads.fitted_base(overheads.rows()) == pytest.approx(CUDA_BASE / MIB, abs=8)


@pytest.mark.parametrize(
    ("card", "found"), [("RTX 3090", 23332), ("RTX 4070 Super", 11005), ("RTX 5060 Ti 16GB", 15055)]
)
def test_windows_offers_no_more_than_cuda_finds_there(model, card, found):
    gpu = ask("estimate", model, "--gpu", card, "--ram", "32", "--os", "windows")["devices"][0]
    assert found - 400 < (gpu["capacity"] - gpu["overhead"]) / MIB <= found
    assert gguf_planner.estimate(model, gpus=[card], os="linux").devices[0].capacity > gpu["capacity"] + 512 * MIB


def test_only_windows_spills(model):
    for os in ("windows", "linux"):
        result = gguf_planner.estimate(model, "-c 65536", gpus=["RTX 3060 12GB"], ram="32GiB", os=os)
        assert (result.fits, "spilling" in result.verdict) == (False, os == "windows")


def test_the_system_is_this_computers_or_the_only_one_possible():
    assert [described(gpu).os for gpu in ("24GiB", "M4 Pro 24GB", "DGX Spark")] == [this_system(), "macos", "linux"]
    for gpu, os in (("M4 Pro 24GB", "windows"), ("RTX 4090", "macos")):
        refused = run("devices", "--gpu", gpu, "--os", os)
        assert refused.status == 2 and "does not run models under" in refused.stderr


def test_a_profile_keeps_its_system():
    ask("machines", "save", "desk", "--gpu", "RTX 3090", "--ram", "32", "--os", "windows")
    assert ask("devices", "--machine", "desk")["os"] == "windows"
    assert ask("devices", "--machine", "desk", "--os", "linux")["os"] == "linux"


def test_a_mac_has_no_more_ram_than_it_was_sold_with():
    refused = run("devices", "--gpu", "M4 Pro 24GB", "--ram", "60")
    assert refused.status == 2 and "cannot have 60.0 GiB" in refused.stderr
    saved = [
        {"name": "mac", "gpus": ["M4 Pro 24GB"], "ram": 60 * GIB},
        {"name": "pc", "gpus": ["24GiB"], "ram": 60 * GIB},
    ]
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "profiles.json").write_text(json.dumps({"version": 1, "profiles": saved}))
    assert resolve(MachineOptions(machine="mac")).host.total == 24 * GIB
    assert described("M4 Pro 24GB", machine="pc").host.total == 24 * GIB
    assert resolve(MachineOptions(machine="pc")).host.free == 60 * GIB


@pytest.mark.parametrize(
    ("gib", "macos", "mib"),
    [(16, 26, 12124), (24, 26, 18186), (32, 26, 25559), (64, 26, 53084), (128, 26, 110100), (24, 15, 16384)],
)
def test_the_share_that_macos_gives_the_gpu(gib, macos, mib):
    sysctl = f"machdep.cpu.brand_string: Apple M4\nhw.memsize: {gib * GIB}\nkern.osproductversion: {macos}.1\n"
    assert apple.reading(sysctl).gpus[0].total // MIB == mib


def test_a_mac_is_offered_a_higher_limit():
    asked = problem("gemma-3-27b-q4_k_m", described("M4 Pro 24GB"), "-c 8192 -np 4 -kvu")
    plan = asked.runtime.fit(asked)
    [trade] = [each for each in asked.runtime.trades(asked, plan) if each.command]
    limit = int(trade.command.removeprefix("sudo sysctl iogpu.wired_limit_mb=")) * MIB
    assert plan.verdict.placement == "partial" and trade.command in trade.sentence
    assert trade.plan.estimate.gpus[0].peak + asked.margin <= limit <= 21 * GIB


def test_a_higher_limit_is_not_offered_for_a_slower_turn():
    asked = problem("gemma-4-26b-a4b-q4_k_m", described("M4 Pro 24GB"), "-c 32768", purpose=AGENT)
    plan = asked.runtime.fit(asked)
    assert plan.verdict.placement == "partial"
    turns = [each.speed.turn for each in asked.runtime.trades(asked, plan) if each.kind == "wired-limit"]
    assert max(turns, default=0) < asked.runtime.speed(asked, plan).turn


def test_older_metal_maps_the_experts_that_lie_between_its_tensors():
    mac = described("M2 Pro 16GB")
    old, new = (problem(GPT_OSS, mac, "--n-cpu-moe 8", build=build) for build in (10200, 12651))
    spanned, exact = old.plan(old.flags), new.plan(new.flags)
    assert spanned.estimate.gpus[0].weights > exact.estimate.gpus[0].weights + 2.5 * GIB
    assert (spanned.verdict.comfortable, exact.verdict.comfortable) == (False, True)
    best = old.runtime.fit(problem(GPT_OSS, mac, build=10200))
    assert best.verdict.comfortable and best.flags[args.MMAP] is False


def on_windows(name, vendor, own_gib, ram_gib, *others, listed=()):
    adapter = {
        "DriverDesc": name,
        "MatchingDeviceId": rf"PCI\VEN_{vendor}&DEV_1586",
        "HardwareInformation.qwMemorySize": round(own_gib * GIB),
    }
    readings = merge_listed([*others, *windows.readings([adapter], ram_gib * GIB)], listed, None)
    return assemble(readings, ram.host(ram_gib * GIB, (ram_gib - 4) * GIB), os="windows")


@pytest.mark.parametrize(
    ("name", "vendor", "own", "system", "offered"),
    [
        ("AMD Radeon(TM) 8060S Graphics", "1002", 4, 124, 66),
        ("AMD Radeon(TM) 8060S Graphics", "1002", 96, 32, 112),
        ("Intel(R) Arc(TM) 140V GPU (16GB)", "8086", 16, 32, 16),
        ("AMD Radeon(TM) Graphics", "1002", 0.5, 32, 16.5),
        ("AMD Radeon 740M Graphics", "1002", 2, 30, 17),
        ("Intel(R) Arc(TM) Graphics", "8086", 0.125, 32, 16),
        ("Intel(R) Iris(R) Xe Graphics", "8086", 0.125, 16, 8),
    ],
)
def test_an_integrated_gpu_has_its_carve_out_and_half_the_ram(name, vendor, own, system, offered):
    (gpu,) = on_windows(name, vendor, own, system).gpus
    assert (gpu.unified, gpu.free / GIB) == (True, offered)


def test_a_carve_out_takes_nothing_from_the_ram():
    asked = problem("llama-3.3-70b-q4_k_m", on_windows("AMD Radeon(TM) 8060S Graphics", "1002", 96, 32))
    verdict = asked.plan(asked.flags).verdict
    assert (verdict.placement, verdict.devices[-1].shared) == ("gpu", 0)


def test_an_integrated_gpu_beside_a_card_is_left_out():
    card = Device(name="NVIDIA GeForce RTX 4060", kind="gpu", total=8 * GIB, free=7 * GIB)
    listed = [
        Device(name=name, kind="gpu", total=8 * GIB, free=8 * GIB, backend="vulkan")
        for name in ("AMD Radeon 780M Graphics", card.name)
    ]
    beside = Reading(gpus=(card,), backends=("cuda", "vulkan"))
    for known in ((), listed):
        machine = on_windows("AMD Radeon 780M Graphics", "1002", 4, 28, beside, listed=known)
        assert [gpu.name for gpu in machine.gpus] == [card.name]


@pytest.mark.parametrize("backend", ["vulkan", "rocm"])
def test_llama_servers_list_outranks_the_guess(backend):
    listed = [Device(name="AMD Radeon(TM) Graphics", kind="gpu", total=90 * GIB, free=GIB, backend=backend)]
    assert on_windows("AMD Radeon(TM) 8060S Graphics", "1002", 4, 124, listed=listed).gpus[0].free == 90 * GIB


def test_a_llama_server_that_sees_no_gpu_is_in_the_verdict_and_one_that_does_is_asked_once(
    model, tmp_path, monkeypatch
):
    with nvml.installed(tmp_path, monkeypatch) as driver:
        driver.set(nvml.Gpu())
        monkeypatch.setenv("PATH", str(programs.llama_server(tmp_path / "cpu", devices=()).path.parent))
        blind = ask("fit", model, "--ram", "32")
        assert blind["fits"] is None and "sees no GPU" in blind["verdict"]
        assert ask("estimate", model, "--ram", "32", "--offload", "cpu")["fits"]
        server = programs.llama_server(tmp_path / "gpu", devices=("CUDA0",))
        monkeypatch.setenv("PATH", str(server.path.parent))
        assert [ask("fit", model, "--ram", "32")["fits"] for _ in range(2)] == [True, True]
        assert sum("--list-devices" in call["arguments"] for call in server.calls) == 1
