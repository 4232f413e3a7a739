from dataclasses import FrozenInstanceError, asdict, field
from functools import cached_property

import pytest

from gguf_planner.core.frozen import frozen, frozen_identity, replace


@frozen
class Card:
    name: str
    size: int = 0
    notes: list = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self):
        if self.size < 0:
            raise ValueError(self.size)


@frozen_identity
class Large:
    name: str

    @cached_property
    def title(self):
        return self.name.title()


def test_a_copy_is_checked_and_forgets_what_was_worked_out():
    old = Large(name="a")
    assert (replace(old, name="b").name, old.title, replace(old, name="b").title) == ("b", "A", "B")
    with pytest.raises(TypeError):
        replace(Large(name="a"), size=1)
    with pytest.raises(ValueError, match="-1"):
        replace(Card(name="a"), size=-1)


def test_it_is_a_dataclass():
    assert asdict(replace(Card(name="a"), size=2)) == {"name": "a", "size": 2, "notes": []}
    assert repr(Card(name="a")) == "Card(name='a', size=0)"
    assert Card(name="a").notes is not Card(name="a").notes


def test_equality():
    assert len({Card(name="a"), Card(name="a", notes=[1]), Card(name="b")}) == 2
    assert Card(name="a") != "a"
    assert Large(name="a") != Large(name="a")


def test_it_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        Card(name="a").size = 1
    with pytest.raises(FrozenInstanceError):
        del Large(name="a").name


@pytest.mark.parametrize(
    ("given", "error"), [({}, TypeError), ({"name": "a", "x": 1}, TypeError), ({"name": "a", "size": -1}, ValueError)]
)
def test_wrong_fields_are_refused(given, error):
    with pytest.raises(error):
        Card(**given)
