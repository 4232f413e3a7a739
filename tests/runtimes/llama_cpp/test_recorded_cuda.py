"""A sample of what llama.cpp's CUDA backend allocated. tools/oracle/cuda/score.py runs every case."""

import pytest

from tools.oracle.cuda import score
from tools.oracle.score import read_cases


def recorded(name, step=1):
    return read_cases([score.RECORDINGS / f"{name}.jsonl"])[::step]


@pytest.mark.parametrize(("name", "step"), [("loads", 12), ("b7880", 3), ("tight-cards", 2)])
def test_loads_are_within_a_mebibyte(name, step):
    scores = [score.score(case) for case in recorded(name, step)]
    assert sum(each.exact for each in scores) >= len(scores) - 1, [each.case for each in scores if not each.exact]


def test_every_chosen_load_is_within_a_mebibyte():
    assert [case for case in recorded("chosen-loads") if not score.score(case).exact] == []


@pytest.mark.parametrize(
    ("name", "step"), [("prompts", 3), ("tight-cards", 1), ("b7880", 2), ("companions", 2), ("unusual", 2)]
)
def test_the_peak_covers_what_was_counted_and_little_more(name, step):
    scores = [each for case in recorded(name, step) if (each := score.score(case)).excess]
    assert [(each.case, each.excess) for each in scores if not each.safe] == []
    assert sum(each.near for each in scores) >= 0.85 * len(scores) > 0


def test_a_card_of_unknown_generation_is_never_underestimated():
    scores = [score.score(case, named=False) for case in recorded("prompts", 4)]
    assert [(each.case, each.excess) for each in scores if not each.safe] == []


def test_vulkan_grew_no_more_than_its_peak_allows():
    assert all(score.score(case).safe for case in recorded("vulkan-b9222"))


def test_every_run_that_died_is_foreseen():
    died = [case for case in recorded("tight-cards") if case["out_of_memory"]]
    assert len(died) >= 8
    for case in died:
        sizes = [score.Card.named(card).size for card in case["cards"]]
        uses = score.estimate_case(case).gpus
        assert any(use.peak - use.overhead > size for use, size in zip(uses, sizes, strict=True)), case
