"""The grid's words: the same on the screen, for a screen reader and in a saved picture."""

from collections import Counter

from PySide6.QtCore import QCoreApplication

from gguf_planner.core.machine import Device, Machine
from gguf_planner.core.quality import CREDIT
from gguf_planner.core.units import GIB, format_rate, format_size, format_tokens
from gguf_planner.planner.advice.recommend import why_no_star
from gguf_planner.planner.plan.case import Case
from gguf_planner.runtimes.grid import Cell
from gguf_planner.runtimes.llama_cpp.args.meaning import measurable
from gguf_planner.ui import words
from gguf_planner.ui.grid.board import Board, speed_of
from gguf_planner.ui.grid.builder import FULL_DEPTH
from gguf_planner.ui.sentences import translated
from gguf_planner.ui.widgets.device_bars import short_name


def machine(described: Machine) -> str:
    """`2 x RTX 3090 24 GiB + 64 GiB RAM`."""
    gpus = Counter(_sized(gpu) for gpu in described.gpus)
    parts = [f"{count} \N{MULTIPLICATION SIGN} {name}" if count > 1 else name for name, count in gpus.items()]
    if described.host.total:
        ram = QCoreApplication.translate("Grid", "{size} GiB RAM")
        parts.append(ram.format(size=round(described.host.total / GIB)))
    return " + ".join(parts) or words.machine_title(described.name)


def _sized(gpu: Device) -> str:
    name = short_name(gpu.name)
    return name if gpu.unified or not gpu.total or name.endswith("GB") else f"{name} {round(gpu.total / GIB)} GiB"


def setting(case: Case) -> str:
    """The machine, and the flags that bear on memory. Paths and keys stay out, since the picture is for sharing."""
    model_set, users = case.problem.model_set, case.request.users
    return words.dotted(
        machine(case.machine),
        translated(case.problem.purpose.title),
        QCoreApplication.translate("Grid", "each of {count} users").format(count=users) if users else None,
        case.runtime.flags_text(measurable(case.flags), case.build),
        QCoreApplication.translate("Grid", "with its projector") if model_set.projector else None,
        QCoreApplication.translate("Grid", "with a draft model") if model_set.draft else None,
    )


def place(cell: Cell) -> str:
    caption = QCoreApplication.translate("Grid", "{quant} at {length} context")
    return caption.format(quant=cell.quant, length=format_tokens(cell.context))


def figure(cell: Cell) -> str:
    """The cell's number: its tokens/s, or what it lacks."""
    mark = "~" if cell.approximate else ""
    if cell.placement == "none":
        return f"{mark}+{format_size(cell.shortfall)}" if cell.shortfall else mark
    speed = speed_of(cell)
    return mark + (format_rate(speed) if speed else "")


def speeds(cell: Cell) -> str:
    return words.dotted(
        words.generating(cell.speed),
        words.reading(cell.speed),
        words.first_token(cell.speed),
        QCoreApplication.translate("Grid", "from the file's size") if cell.approximate else None,
    )


def spoken(cell: Cell) -> str:
    return f"{place(cell)}. {translated(cell.sentence)} {words.dotted(speeds(cell), words.band(cell.quality))}".strip()


def verdict(board: Board) -> tuple[str, str]:
    """A headline and its reason."""
    if best := board.recommendation:
        return place(best.cell), translated(best.reason)
    cells = [row.cells[0] for row in board.ordered_rows]
    if not board.filled:
        return QCoreApplication.translate("Grid", "Comparing the quants…"), ""
    if any(cell.placement != "none" for cell in cells):
        return QCoreApplication.translate("Grid", "No quant to recommend"), translated(
            why_no_star(cells, board.case.flags)
        )
    nearest = min(cells, key=lambda cell: cell.shortfall, default=None)
    reason = QCoreApplication.translate("Grid", "The nearest is {place}. {sentence}")
    return (
        QCoreApplication.translate("Grid", "No quant fits this machine"),
        reason.format(place=place(nearest), sentence=translated(nearest.sentence)) if nearest else "",
    )


def depth(tokens: int | None) -> str:
    if tokens is None:
        return QCoreApplication.translate("Grid", "at the purpose's depth")
    if tokens == FULL_DEPTH:
        return QCoreApplication.translate("Grid", "with the context full")
    if tokens:
        return QCoreApplication.translate("Grid", "{length} tokens deep").format(length=format_tokens(tokens))
    return QCoreApplication.translate("Grid", "at the start of a chat")


def method(board: Board) -> str:
    """What the numbers are."""
    numbers = QCoreApplication.translate("Grid", "Numbers are predicted tokens/s {depth}.")
    margin = QCoreApplication.translate("Grid", "For llama.cpp b{build}, with {size} kept free on each GPU.")
    case = board.case
    sentences = [numbers.format(depth=depth(case.depth))] if board.fastest else []
    if case.machine.gpus:
        sentences.append(margin.format(build=case.build, size=format_size(case.margin)))
    return " ".join((*sentences, translated(CREDIT)))


def meaning(mark: str) -> str:
    return {
        "gpu": QCoreApplication.translate("Grid", "All on the GPU"),
        "partial": QCoreApplication.translate("Grid", "Partly in RAM"),
        "cpu": QCoreApplication.translate("Grid", "On the CPU"),
        "paged": QCoreApplication.translate("Grid", "Partly read from disk: slow"),
        "none": QCoreApplication.translate("Grid", "Won't run, or is too big by this much"),
        "best": QCoreApplication.translate("Grid", "Recommended"),
        "planned": QCoreApplication.translate("Grid", "In the plan"),
        "~": QCoreApplication.translate("Grid", "From the file's size"),
    }[mark]
