from hypothesis import given
from hypothesis import strategies as st

from gguf_planner.ggml import alloc
from gguf_planner.ggml.graph import Graph
from gguf_planner.ggml.kernels import HOST, Kernels
from gguf_planner.ggml.node import F16
from gguf_planner.ggml.replay import compute_buffers
from gguf_planner.ggml.sched import Scheduler

ROW = 256
KIB = ROW * 4


class Heap:
    def __init__(self):
        self.state, self.peak = alloc.Heap(), 0

    def alloc(self, size):
        rooms = []
        self.state, end, _ = alloc.play(self.state, [size], rooms)
        self.peak = max(self.peak, end)
        return rooms[0][0]

    def free(self, offset, size):
        self.state, _, _ = alloc.play(self.state, [~0], [(offset, offset + size)])


def buffer(graph, kernels=HOST):
    return compute_buffers(graph, Scheduler(devices=(kernels,), build=12651))[0]


def test_the_smallest_hole_that_fits_is_used_and_the_later_on_a_tie():
    heap = Heap()
    offsets = [heap.alloc(size) for size in (30, 1, 20, 1, 20, 1)]
    for index, size in ((0, 30), (2, 20), (4, 20)):
        heap.free(offsets[index], size)
    assert [heap.alloc(15), heap.alloc(15), heap.alloc(15)] == [offsets[4], offsets[2], offsets[0]]


def test_a_hole_that_is_too_small_counts_in_the_peak():
    heap = Heap()
    first, _ = heap.alloc(10), heap.alloc(10)
    heap.free(first, 10)
    heap.alloc(11)
    assert heap.peak == 31


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 9)), max_size=40))
def test_blocks_never_overlap_and_all_room_comes_back(steps):
    heap, live = Heap(), []
    for size, victim in steps:
        offset = heap.alloc(size)
        assert all(offset + size <= start or start + length <= offset for start, length in live)
        assert offset + size <= heap.peak
        live.append((offset, size))
        if victim < len(live):
            heap.free(*live.pop(victim))
    for room in live:
        heap.free(*room)
    assert heap.state == alloc.Heap()


def test_nodes_are_ordered_depth_first_from_the_left():
    g = Graph()
    x = g.input(ROW)
    right, left = g.scale(x), g.unary(x)
    total = g.output(g.add(left, right))
    assert g.nodes == [left, right, total]


def test_elementwise_operations_reuse_their_source():
    g = Graph()
    g.output(g.scale(g.unary(g.rms_norm(g.input(ROW)))))
    assert buffer(g) == KIB


def test_a_source_that_is_read_again_is_not_overwritten():
    g = Graph()
    x = g.input(ROW)
    g.output(g.add(g.scale(x), x))
    assert buffer(g) == 2 * KIB


def test_a_view_is_never_overwritten():
    g = Graph()
    g.output(g.scale(g.reshape(g.input(ROW), 16, 16)))
    assert buffer(g) == 2 * KIB


def test_a_small_view_keeps_its_whole_source_alive():
    g = Graph()
    corner = g.view(g.input(ROW, 4), ROW)
    g.expand(corner, g.cont(g.input(ROW)), g.op("ARANGE", (ROW, 4), g.input(ROW)))
    g.output(g.cont(corner))
    assert buffer(g) == (4 + 1 + 1 + 1 + 4) * KIB


def test_an_output_is_neither_freed_nor_overwritten():
    g = Graph()
    kept = g.output(g.scale(g.input(ROW)))
    g.output(g.scale(kept))
    assert buffer(g) == 2 * KIB


def test_weights_and_caches_take_no_room():
    g = Graph()
    product = g.mul_mat(g.weight((ROW, ROW), 0), g.input(ROW))
    g.expand(g.cpy(product, g.view(g.cache((ROW, 1000), 0, F16), ROW)))
    assert buffer(g) == 2 * KIB


def test_a_backend_aligns_and_pads():
    g = Graph()
    g.output(g.cont(g.input(1)))
    assert buffer(g, Kernels(alignment=128, padded=frozenset({"CONT"}), extra_bytes=lambda node: 128)) == 128 + 256


def test_a_strided_view_spans_from_its_first_byte_to_its_last():
    g = Graph()
    view = g.view(g.input(ROW, 10), 16, 10, strides=(ROW,))
    assert (view.size, view.contiguous) == (9 * KIB + 64, False)


def test_an_empty_hole_beyond_the_top_is_not_chosen():
    heap = Heap()
    first, _, third = heap.alloc(16), heap.alloc(16), heap.alloc(64)
    heap.free(first, 16)
    heap.free(third, 64)
    heap.free(48, 0)
    assert heap.alloc(0) == first
