import csv
import io
from dataclasses import replace

import pytest
from support import standins
from support.problems import DENSE, MIXTURE, SMALL, gpu, machine, problem

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import Cancelled
from gguf_planner.core.purpose import AGENT, CHAT
from gguf_planner.core.quality import Quality
from gguf_planner.flags.flags import Flags
from gguf_planner.planner.advice.grid_text import as_csv, as_markdown
from gguf_planner.planner.advice.recommend import recommend, star_among, why_no_star
from gguf_planner.runtimes.flag_text import require
from gguf_planner.runtimes.grid import Quant, contexts
from gguf_planner.runtimes.llama_cpp.advice.grid import Grid
from gguf_planner.runtimes.llama_cpp.advice.quants import with_quant
from gguf_planner.runtimes.llama_cpp.fit.best import fit
from gguf_planner.runtimes.registry import runtime_named

BITS = {"Q2_K": 3.0, "Q3_K_M": 3.9, "Q4_K_M": 4.85, "Q6_K": 6.6, "Q8_0": 8.5, "F16": 16}


def quants(name):
    return [Quant(name=quant, bytes=round(standins.model(name).parameters * bits / 8)) for quant, bits in BITS.items()]


def rows(name, on):
    return Grid(problem(name, on)).rows(quants(name))


@pytest.mark.parametrize(
    ("name", "expected"),
    [(DENSE, (4096, 8192, 16384, 32768, 40960)), ("llama-2-7b-q4_0", (4096,)), ("embeddinggemma-300m-q8_0", (2048,))],
)
def test_columns_run_from_4k_to_the_trained_length(name, expected):
    assert contexts(standins.model(name)) == expected


@pytest.mark.parametrize(("name", "gpus"), [(DENSE, [24]), (MIXTURE, [16]), (MIXTURE, [12, 8])])
def test_a_cell_is_what_fit_would_answer(name, gpus):
    asked = problem(name, machine(*gpus, ram=32))
    grid, seen = Grid(asked, (4096, 32768)), set()
    for quant in quants(name):
        resized = with_quant(asked, quant)
        for cell in grid.row(replace(quant, model=resized.model_set.model)).cells:
            alone, own = fit(resized, cell.context), resized.plan(cell.flags)
            assert cell.placement == alone.verdict.placement == own.verdict.placement
            assert cell.flags == alone.flags
            assert (cell.generate is None) == (cell.placement == "none")
            seen.add(cell.placement)
    assert seen == {"gpu", "partial", "paged"}


UNLIKE_THEIR_SAMPLES = [
    ("inkling-2-mini-q4_k_m", 8, 8192),  # a copy of a block's weights lasts until the block's last run
    ("gemma-3n-e4b-q4_k_m", 2.5, 131072),  # layers on the GPU read a cache in RAM
    ("plamo-2-8b-q4_k_m", 3.4, 32768),  # some cuts turn flash attention off
    ("nemotron-nano-9b-v2-q4_k_m", 6.5, 65536),
]


@pytest.mark.parametrize("runtime", ["llama.cpp", "ollama", "lm-studio"])
@pytest.mark.parametrize(("name", "gib", "context"), UNLIKE_THEIR_SAMPLES)
def test_a_cell_and_a_trade_fit_as_they_say(runtime, name, gib, context):
    runtime, model, offered = runtime_named(runtime), standins.model(name), 0
    unread = Quant(name="Q3_K_M", bytes=model.file_bytes * 7 // 10)
    for size in (gib, 1.6 * gib):
        by_llama_cpp = problem(name, machine(size))
        asked = runtime.prepared(replace(by_llama_cpp, runtime=runtime, flags=runtime.own_flags(by_llama_cpp.flags)))
        cell = runtime.grid(asked, [context]).row(Quant(name="Q", bytes=1, model=model)).cells[0]
        plan = runtime.fit(asked, context)
        assert (cell.flags, cell.sentence) == (plan.flags, plan.verdict.sentence)
        for trade in runtime.trades(asked, plan, [unread]):
            own = by_llama_cpp if trade.kind == "runtime" else with_quant(asked, unread) if trade.quant else asked
            assert own.plan(trade.flags).estimate.devices == trade.plan.estimate.devices, trade.sentence
            assert trade.plan.verdict.comfortable
            offered += 1
    assert offered


def test_a_cell_is_kept_for_the_same_question_only():
    asked = problem(DENSE, machine(24))
    quant = Quant(name="Q4_K_M", bytes=1, model=asked.model_set.model)
    first = Grid(asked, [8192]).row(quant).cells[0]
    assert Grid(replace(asked), [4096, 8192]).row(quant).cells[1] is first
    for other in (replace(asked, machine=machine(12)), replace(asked, purpose=AGENT), replace(asked, margin=8 << 30)):
        assert Grid(other, [8192]).row(quant).cells[0].turn != first.turn


def test_a_row_from_its_size_alone_is_marked_and_close_to_the_true_one():
    true = standins.model_from(requantized(SMALL, "Q8_0"))
    grid = Grid(problem(SMALL, machine(12)))
    guessed, read = (grid.row(Quant(name="Q8_0", bytes=true.file_bytes, model=model)) for model in (None, true))
    assert (guessed.approximate, read.approximate) == (True, False)
    assert [cell.placement for cell in guessed.cells] == [cell.placement for cell in read.cells]
    assert [cell.generate for cell in guessed.cells] == pytest.approx([cell.generate for cell in read.cells], rel=0.15)


def requantized(name, quant):
    described = standins.description(name)
    described["tensors"] = [[*tensor[:2], "F32" if tensor[2] == "F32" else quant] for tensor in described["tensors"]]
    return described


@pytest.mark.parametrize(
    ("name", "on", "quant", "placement"),
    [
        (SMALL, machine(80), "Q8_0", "gpu"),
        (DENSE, machine(24), "Q4_K_M", "gpu"),
        (DENSE, machine(gpu(19, None)), "Q3_K_M", "gpu"),
        (MIXTURE, machine(8), "Q8_0", "partial"),
        (SMALL, machine(), "Q4_K_M", "cpu"),
    ],
)
def test_the_recommended_cell(name, on, quant, placement):
    choice = recommend(rows(name, on))
    assert (choice.cell.quant, choice.cell.placement) == (quant, placement)
    assert choice.cell.context >= 8192
    assert choice.reason.startswith(quant)


def test_nothing_is_recommended_where_nothing_fits():
    assert recommend(rows(DENSE, machine(2, ram=4))) is None


@pytest.mark.parametrize("name", ["=cmd|' /C calc'!A0", "+1", "-2", "@SUM(A1)", "\t=1", "\r\n=1"])
def test_a_name_is_never_a_formula(name):
    row = replace(rows(SMALL, machine(24))[0], quant=name)
    lines = list(csv.reader(io.StringIO(as_csv([row], row.cells[1], problem(SMALL, machine(24))))))
    assert len(lines) == 1 + len(row.cells)
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for line in lines for cell in line)
    assert [line[7] for line in lines].count("true") == 1


def test_a_name_is_never_markup():
    row = replace(rows(SMALL, machine(24))[0], quant="Q4_K_M|<img src=x>\n![a](http://b) _c_")
    lines = as_markdown([row], "a/b\n# c", row.cells[0], "*why*").splitlines()
    assert lines[0] == r"### a/b \# c"
    assert lines[2] == "| Quant | Size | 4k | 8k | 16k | 32k | 64k | 128k | Quality |"
    assert lines[4].startswith(r"| Q4_K_M\|\<img src=x\> \!\[a\](http\://b) \_c\_ | 2.8 GiB | **\~GPU, ")
    assert lines[6].startswith(r"Recommended: \*why\*")


def test_a_cancelled_grid_stops():
    cancel = Cancel()
    cancel.cancel()
    with pytest.raises(Cancelled):
        Grid(problem(SMALL, machine(24))).rows(quants(SMALL), cancel)


def test_what_only_pages_is_not_said_to_fit():
    assert "No quant fits" in why_no_star(
        [cell for row in rows(DENSE, machine(4, ram=8)) for cell in row.cells], Flags()
    )


def test_what_crawls_is_not_starred():
    too_large = rows("llama-3.3-70b-q4_k_m", machine(24, ram=64))
    assert any(cell.placement == "partial" for row in too_large for cell in row.cells)
    assert recommend(too_large) is None
    cells = [cell for row in too_large for cell in row.cells]
    assert "smaller model" in why_no_star(cells, Flags())
    assert "placement that was typed" in why_no_star(cells, require("-ngl 20"))


def test_the_star_is_still_pleasant_once_its_context_has_filled():
    """A few layers in RAM cost little at first, and much once the CPU attends to a long cache."""
    table = Grid(problem(SMALL, machine(12)), (65536, 131072)).rows(quants(SMALL))
    star = recommend(table, 131072)
    assert star.cell.speed.when_full >= 4
    assert all(row.cells[-1].pace == "slow" for row in table)


def test_the_star_follows_the_purpose():
    chat, agent = (Grid(problem(SMALL, machine(15.5), purpose=each)).rows(quants(SMALL)) for each in (CHAT, AGENT))
    assert (recommend(chat).cell.quant, recommend(chat).cell.context) == ("Q8_0", 8192)
    star = recommend(agent, purpose=AGENT).cell
    assert (star.quant, star.context, star.pace) == ("Q6_K", 65536, "pleasant")


def star_of(*cells, **rates):
    """Each is a name, a loss, a pace and the seconds of a turn. They write as fast as `rates` says."""
    like = rows(SMALL, machine(24))[0].cells[0]
    made = [
        replace(like, quant=name, quality=Quality(relative_loss=loss), pace=pace, turn=turn)
        for name, loss, pace, turn in cells
    ]
    return star_among([replace(cell, generate=rates.get(cell.quant, 10)) for cell in made]).cell.quant


def test_where_all_are_slow_a_better_band_that_is_about_as_quick_is_the_star():
    good = ("IQ4_XS", 1.2, "bearable", 46), ("Q4_K_M", 0.9, "bearable", 47)
    assert star_of(*good, ("Q8_0", 0.01, "bearable", 49)) == "Q8_0"
    assert star_of(*good, ("Q8_0", 0.01, "bearable", 60)) == "IQ4_XS"
    assert star_of(*good, ("Q8_0", 0.01, "bearable", 49), Q8_0=7) == "IQ4_XS"


def test_three_bits_are_not_starred_for_just_crossing_the_line():
    reduced = ("Q3_K_M", 4, "pleasant", 33)
    assert star_of(reduced, ("IQ4_XS", 1.2, "bearable", 37)) == "IQ4_XS"
    assert star_of(reduced, ("IQ4_XS", 1.2, "bearable", 45)) == "Q3_K_M"
