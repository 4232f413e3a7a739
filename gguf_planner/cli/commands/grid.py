"""Every quant of a repository against context lengths."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gguf_planner.cli import options
from gguf_planner.cli.output import Report, table
from gguf_planner.core.quality import CREDIT
from gguf_planner.core.units import format_size, format_tokens

if TYPE_CHECKING:
    from gguf_planner.planner.plan.case import Case
    from gguf_planner.runtimes.grid import Cell, Row


def add_options(parser: ArgumentParser) -> None:
    options.add_request(parser, "REPOSITORY")
    parser.add_argument("--format", type=str.lower, choices=("text", "markdown", "csv"), default="text")


def run(arguments: Namespace) -> Report:
    from gguf_planner.planner.advice import grid_text
    from gguf_planner.planner.advice.grid import RepositoryGrid
    from gguf_planner.planner.advice.recommend import recommend, why_no_star
    from gguf_planner.planner.plan.answering import prepare
    from gguf_planner.planner.plan.reporting import rpc_servers
    from gguf_planner.planner.planner import Planner
    from gguf_planner.runtimes.llama_cpp.args import CONTEXT

    planner = Planner(llama_build=arguments.llama_build)
    case = prepare(planner, options.request_of(arguments, goal="fit"))
    grid = RepositoryGrid(case, planner.sources)
    rows = grid.rows()
    typed = case.flags[CONTEXT]
    best = recommend(rows, typed and typed // (case.problem.users or 1), case.problem.purpose)
    cells = (cell for row in rows for cell in row.cells)
    chosen, reason = (best.cell, best.reason) if best else (None, why_no_star(cells, case.flags))
    if arguments.format == "markdown":
        lines = grid_text.as_markdown(rows, case.subject.name, chosen, reason).splitlines()
    elif arguments.format == "csv":
        lines = grid_text.as_csv(rows, chosen, case.problem).splitlines()
    else:
        head = ["Quant", "Size", "Quality", *map(format_tokens, grid.contexts)]
        body = [
            [row.quant, format_size(row.bytes), grid_text.band_label(row.quality), *_labels(row, chosen)]
            for row in rows
        ]
        lines = [
            *table([head, *body], "<><" + "<" * len(grid.contexts)),
            "",
            reason,
            grid_text.caption(case.problem),
            CREDIT,
        ]
    warnings = [*case.flag_warnings, *case.subject.listing.notices, *case.companions.notices, *grid.problems]
    warnings += [*case.machine.warnings, *{row.quality.warning for row in rows if row.quality and row.quality.warning}]
    document = {
        "cells": [_cell(cell, case) for row in rows for cell in row.cells],
        "recommended": chosen and _cell(chosen, case) | {"reason": reason},
        "purpose": case.problem.purpose.name,
        "users": case.problem.users or 1,
        "warnings": warnings,
        "machine": case.machine.name,
        "rpc_servers": [asdict(server) for server in rpc_servers(case)],
    }
    return Report(document=document, lines=lines, notices=warnings)


def _labels(row: "Row", chosen: "Cell | None") -> list[str]:
    from gguf_planner.planner.advice.grid_text import cell_label

    return [cell_label(cell) + (" *" if cell is chosen else "") for cell in row.cells]


def _cell(cell: "Cell", case: "Case") -> dict[str, Any]:
    from gguf_planner.planner.plan.reporting import quality_result, rounded, speed_result

    return {
        "quant": cell.quant,
        "context": cell.context,
        "placement": cell.placement,
        "paged": cell.shortfall if cell.placement == "paged" else 0,
        "flags": case.runtime.flags_text(cell.flags, case.build),
        "generate": rounded(cell.generate),
        "prompt": rounded(cell.prompt),
        "speed": asdict(speed_result(cell.speed)),
        "quality": asdict(quality_result(cell.quality)),
        "pace": cell.pace,
        "approximate": cell.approximate,
    }
