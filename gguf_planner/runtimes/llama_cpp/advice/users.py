"""The most users that fit."""

from bisect import bisect_left
from contextlib import suppress

from gguf_planner.core.cancel import Cancel
from gguf_planner.core.errors import UsageError
from gguf_planner.core.frozen import replace
from gguf_planner.core.purpose import MOST_USERS
from gguf_planner.runtimes.base import Problem
from gguf_planner.runtimes.llama_cpp import args
from gguf_planner.runtimes.llama_cpp.fit.placement.placing import best_plan, cached_plan
from gguf_planner.runtimes.llama_cpp.fit.wishes import wished, with_context
from gguf_planner.runtimes.llama_cpp.speed.predict import context_of_each
from gguf_planner.runtimes.plan import Plan


def most_users(problem: Problem, plan: Plan, cancel: Cancel) -> int | None:
    """Each with the plan's context. As for `--context max`, the cache must stay on the GPUs, if one user's does."""
    each = context_of_each(problem, plan)
    if not each:
        return None

    def serving(users: int) -> Problem:
        return with_context(wished(replace(problem, users=users, flags=problem.flags.set(args.PARALLEL, users))), each)

    stays = cached_plan(serving(1), cancel) is not None

    def fails(users: int) -> bool:
        with suppress(UsageError):
            found = cached_plan(serving(users), cancel) if stays else best_plan(serving(users), "most", cancel)
            return not (found and found.verdict.comfortable)
        return True

    too_many = next((count for count in (1 << power for power in range(MOST_USERS.bit_length())) if fails(count)), None)
    if too_many is None:
        return MOST_USERS
    return too_many // 2 + bisect_left(range(too_many // 2 + 1, too_many), True, key=fails)
