"""Holds many long conversations with the real llama-server under the command that `fit` prints, and measures its RAM.

    python -m tools.oracle.cuda.conversations [MODEL] [--ram 4] [--flags=-np 2] [--build 7880] [--unbounded]

Exits 1 if the server passes the planned peak. `--unbounded` leaves out the planner's limits, to show what they prevent.
The GPU is simulated, so prompts cost little; the prompt cache and the checkpoints are the server's own. Linux only.
"""

import argparse
import http.client
import json
import random
import re
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gguf_planner
from gguf_planner.core.units import GIB, KIB, MIB
from tools.oracle import standin
from tools.oracle.cuda.server import IDLE_THREADS, PATIENCE, PROGRAMS, Card, environment

GPU = "RTX 5090"
_BOUNDS = re.compile(r" (-cram|-ctxcp|--ctx-checkpoints) \d+")
_TURN_TOKENS = 600
# The simulated card does not fill what is read from it, so glibc must, or those pages would never count.
_TOUCH_ALLOCATIONS = {"MALLOC_PERTURB_": "1"}


def ask(port: int, path: str, body: object = None) -> Any:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
        response = connection.getresponse()
        if response.status != http.HTTPStatus.OK:
            raise ConnectionError(response.read()[:300])
        return json.load(response)
    finally:
        connection.close()


@contextmanager
def serving(model: Path, flags: str, build: int) -> Iterator[tuple[int, int]]:
    """The server's process id and port, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [str(PROGRAMS[build]), "-m", str(model), *shlex.split(flags), *IDLE_THREADS]
    words += ["--offline", "--host", "127.0.0.1", "--port", str(port)]
    variables = environment([Card.named(GPU)], build) | _TOUCH_ALLOCATIONS
    with subprocess.Popen(words, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise SystemExit(f"llama-server did not load: {shlex.join(words)}")
                time.sleep(0.2)
            yield server.pid, port
        finally:
            server.kill()


def _is_ready(port: int) -> bool:
    try:
        return bool(ask(port, "/health"))
    except OSError:
        return False


def converse(port: int, seed: int, length: int, turns: int) -> None:
    """A long opening, then turns that each add to it, until it has `length` tokens."""
    tokens = random.Random(seed).choices(range(1000, 30000), k=length)
    for left in reversed(range(turns)):
        prompt = tokens[: length - left * min(_TURN_TOKENS, length // (2 * turns))]
        ask(port, "/completion", {"prompt": prompt, "n_predict": 1, "temperature": 0, "ignore_eos": True})


def most_resident(pid: int) -> int:
    """The kernel's own high-water mark."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text(encoding="ascii"))[0]) * KIB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", default="gemma-3-4b-q4_k_m")
    parser.add_argument("--ram", type=float, default=4, help="GiB free")
    parser.add_argument("--flags", default="-c 32768")
    parser.add_argument("--build", type=int, choices=list(PROGRAMS), default=max(PROGRAMS))
    parser.add_argument("--conversations", type=int, default=40)
    parser.add_argument("--turns", type=int, default=4)
    parser.add_argument("--unbounded", action="store_true")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        model = standin.write(standin.load(standin.find(asked.model)), Path(folder, "model.gguf"))
        plan = gguf_planner.fit(
            str(model), flags=asked.flags, gpus=[GPU], ram=round(asked.ram * GIB), llama_build=asked.build
        )
        flags, host = _BOUNDS.sub("", plan.flags) if asked.unbounded else plan.flags, plan.devices[-1]
        print(f"{plan.verdict} {flags}")
        with serving(model, flags, asked.build) as (pid, port):
            loaded, slots = most_resident(pid), ask(port, "/props")["total_slots"]
            length = (plan.context or 0) // slots - 256
            with ThreadPoolExecutor(slots) as clients:
                list(clients.map(lambda seed: converse(port, seed, length, asked.turns), range(asked.conversations)))
            used = most_resident(pid)
    measured = used + host.mapped  # a stand-in's mapped weights are hardly read, so they are added whole
    print(f"{asked.conversations} conversations of {length:,} tokens, {slots} at a time")
    print(f"Growth: planned {(host.peak - host.total) // MIB:,} MiB, measured {(used - loaded) // MIB:,}")
    print(f"Peak: planned {host.peak // MIB:,} MiB, measured {measured // MIB:,}")
    return int(measured > host.peak)


if __name__ == "__main__":
    sys.exit(main())
