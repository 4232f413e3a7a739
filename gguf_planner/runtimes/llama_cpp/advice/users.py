"""The most users that fit."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.core.purpose import MOST_USERS
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import best_plan, cached_plan, has_room
from gguf_planner.runtimes.llama_cpp.fit.wishes import wished, with_context
from gguf_planner.runtimes.llama_cpp.speed.predict import context_of_each, speed_of
from gguf_planner.runtimes.plan import Crowd, Plan, Speed
from gguf_planner.runtimes.verdict import cache_in_ram


def most_users(problem: Problem, plan: Plan, cancel: Cancel) -> Crowd | None:
    """Each with the plan's context. As for `--context max`, the cache must stay on the GPUs, if one user's does."""
    each = context_of_each(problem, plan)
    if not each:
        return None

    def serving(users: int) -> Problem:
        return with_context(wished(replace(problem, users=users, flags=problem.flags.set(args.PARALLEL, users))), each)

    stays = cached_plan(serving(1), cancel) is not None

    def planned(users: int) -> Plan | None:
        with suppress(UsageError):
            found = cached_plan(serving(users), cancel) if stays else best_plan(serving(users), "most", cancel)
            return found if found and has_room(problem, found) else None
        return None

    return crowd_of(planned, lambda users, fullest: speed_of(serving(users), fullest)) or Crowd(users=0, on_gpus=False)


def crowd_of(planned: Callable[[int], Plan | None], timed: Callable[[int, Plan], Speed | None]) -> Crowd | None:
    """The most users that have a plan. It doubles first, since many slots make a large graph."""
    planned = cache(planned)
    doubling = (1 << power for power in range(MOST_USERS.bit_length()))
    too_many = next((users for users in doubling if not planned(users)), MOST_USERS * 2)
    between = range(too_many // 2 + 1, min(too_many, MOST_USERS))
    most = too_many // 2 + bisect_left(between, True, key=lambda users: not planned(users))
    if not (most and (plan := planned(most))):
        return None
    speed = timed(most, plan)
    return Crowd(users=most, on_gpus=not cache_in_ram(plan.estimate), generate=speed.generate if speed else None)
