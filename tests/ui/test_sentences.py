"""What the lower tiers say is translated by its template, and nothing else is changed."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.flags import parse
from support.problems import DENSE, MIXTURE, SMALL, gpu, machine, problem

from gguf_planner.core.message import Message, joined, listed
from gguf_planner.core.units import GIB
from gguf_planner.core.usage import CachePool
from gguf_planner.flags.complete import describe
from gguf_planner.flags.flags import Flags
from gguf_planner.formats.not_gguf import not_gguf
from gguf_planner.planner.advice.recommend import recommend, why_no_star
from gguf_planner.runtimes.flag_text import TABLE
from gguf_planner.runtimes.grid import Quant
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.advice.grid import Grid
from gguf_planner.runtimes.llama_cpp.advice.trades import trades
from gguf_planner.runtimes.llama_cpp.fit.best import fit
from gguf_planner.runtimes.llama_cpp.fit.server_fit import server_fit
from gguf_planner.runtimes.verdict import judge
from gguf_planner.ui.desktop import language
from gguf_planner.ui.sentences import translated
from tools import translations

QUANTS = [Quant(name=name, bytes=gib * GIB) for name, gib in (("Q2_K", 11), ("Q3_K_M", 15), ("Q4_K_M", 18))]


@pytest.fixture(autouse=True, scope="module")
def chinese(qapp):
    language.install(qapp, "zh_CN")
    yield
    language.install(qapp, "en")


def verdicts():
    cases = [
        (SMALL, machine(24), ""),
        (SMALL, machine(), ""),
        (SMALL, machine(ram=6.5), ""),
        (SMALL, machine(gpu(None), gpu(None)), ""),
        (DENSE, machine(16, 16), ""),
        (DENSE, machine(21.2), ""),
        (DENSE, machine(4, 4, ram=1), "-ngl 50"),
        *((DENSE, machine(*gpus), flags) for gpus in ([24], [16, 16]) for flags in ("-ngl 40", "-nkvo")),
        *((MIXTURE, machine(*gpus), "--cpu-moe") for gpus in ([24], [16, 16])),
    ]
    for name, on, flags in cases:
        asked = problem(name, on, flags)
        estimate = asked.plan(asked.flags).estimate
        empty_pool = CachePool(bytes=0, tokens=0, sequences=0, bytes_per_token=1)
        for change in ({}, {"confidence": "rough"}, {"missing": ("clip_l", "t5xxl", "vae")}, {"pool": empty_pool}):
            yield judge(replace(estimate, **change), on).sentence


def advice():
    for on, flags in ((machine(24), "-c 32768"), (machine(4, ram=20), "-c 32768"), (machine(24), "-c 16384 -fa off")):
        asked = problem(DENSE, on, flags)
        yield from (trade.sentence for trade in trades(asked, fit(asked), QUANTS))
    for flags in ("", "-ngl 99", "-c 8192 -ot output=CPU"):
        yield server_fit(problem(DENSE, machine(12), flags)).notes[0]
    yield from fit(problem(DENSE, machine(8)), "max").notes
    for on in (machine(24), machine(8), machine(ram=16)):
        rows = Grid(problem(DENSE, on), (8192,)).rows(QUANTS)
        yield (
            star.reason
            if (star := recommend(rows))
            else why_no_star([cell for row in rows for cell in row.cells], Flags())
        )


def mistakes():
    for text in ("--mlok", "-c", "-c many", "-ngl some", "-ts a,b", "-c 1 stray", "-m 'open"):
        yield parse(text, 12651)[1][0].message
    yield from map(describe, (args.CONTEXT, args.PARALLEL, args.TENSOR_SPLIT, args.FLASH_ATTENTION))


@pytest.mark.parametrize("said", [verdicts, advice, mistakes])
def test_what_the_planner_really_says_is_translated_whole(said):
    texts = set(said())
    assert len(texts) > 10
    for text in texts:
        prose = set(re.findall(r"(?<![\w/|<-])[a-z]{2,}(?![\w|/-])", translated(text), re.ASCII))
        assert prose <= {"token", "llama", "auto", "all", "many", "some", "stray"}, (text, translated(text))


def test_every_flag_has_its_help_in_the_catalogue():
    known = {each.source for each in translations.entries(translations.FOLDER / "zh_CN.ts")}
    assert len(TABLE.flags) > 200
    assert [flag.help for flag in TABLE.flags if flag.help not in known] == []


def test_joined_messages_take_chinese_punctuation():
    again, outside = Message("Try again."), "Nobody says this."
    assert translated(joined([again, again, outside, again])) == "请重试。请重试。Nobody says this. 请重试。"
    assert translated(joined([again, again], "\n")) == "请重试。\n请重试。"
    assert translated(listed(["A, B", Message("calibrated"), "C and D"])) == "A, B，已校准，C and D"


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["Try again.", " ", "。", "{name}", "{", "{0.real}", "%1", "RAM", "é"]), max_size=6))
def test_outside_text_is_never_a_template(pieces):
    name = "".join(pieces)
    assert translated(name) == name
    assert translated(not_gguf(b"Not a model at all.", name).message) == f"{name} 不是 GGUF 文件。"


def test_errors_in_the_real_window(launch, hubs, tmp_path):
    (tmp_path / "notes.gguf").write_text("Not a model at all, but long enough.")
    driver = launch(tmp_path / "notes.gguf")
    assert "notes.gguf 不是 GGUF 文件。请选择 .gguf 文件或模型文件夹。" in driver.text()
    driver.context.source.open("nobody/nothing")
    assert "上未找到 nobody/nothing。请检查拼写，或直接搜索。如果是私有仓库，请在设置中" in driver.settle().text()
