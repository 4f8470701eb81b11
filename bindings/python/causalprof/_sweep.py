import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cached_property
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from . import _tables
from ._arguments import Argv, Environment, PathLike, words_of
from ._errors import Error, Interrupted
from ._monitor import Monitor
from ._profile import Profile, load
from ._task import Outcome, Task, perform

if TYPE_CHECKING:
    import pandas


@runtime_checkable
class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> Executor: ...


@dataclass(frozen=True)
class SweepRun:
    args: tuple[str, ...]
    env: Environment
    repeat: int
    host: str
    profile: Profile


@dataclass(frozen=True)
class Sweep:
    """The runs in the order of the grid."""

    runs: tuple[SweepRun, ...]

    @cached_property
    def profile(self) -> Profile:
        """All runs merged. Raises `Error` if they are of different builds."""
        return load(run.profile for run in self.runs)

    def to_dataframe(self) -> "pandas.DataFrame":
        """Each run's table, with columns for its place in the grid: `args`, `repeat`, `host`, and one per variable."""
        tables = [run.profile.to_dataframe().assign(**_place_of(run)) for run in self.runs]
        whole: pandas.DataFrame = _tables.optional_module("pandas", "pandas").concat(tables, ignore_index=True)
        return whole

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[SweepRun]:
        return iter(self.runs)


class SweepError(Error):
    """Some runs failed, or the output did. `result` holds the runs that finished."""

    def __init__(self, message: str, result: Sweep | None = None) -> None:
        super().__init__(message)
        self.result = result


def sweep(
    argv: Argv,
    *,
    args: Iterable[PathLike | float | Sequence[PathLike | float]] = ((),),
    envs: Iterable[Environment] = ({},),
    repeats: int = 1,
    executor: Executor | DaskClient | None = None,
    command: Literal["run", "record"] = "run",
    timeout: float | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Sweep:
    """Profiles `argv` followed by each of `args`, in each of `envs`, `repeats` times.

    Whatever the executor, a machine profiles one program at a time. `timeout` is for each run, `output` takes the
    merged profile, and the other options are those of `command`.
    """
    if command not in ("run", "record"):
        raise ValueError(f"command is 'run' or 'record', not {command!r}")
    endings = [tuple(words_of([one] if isinstance(one, str | os.PathLike | int | float) else one)) for one in args]
    # Repeats are outermost, so that a machine's drift falls on all settings alike.
    grid = list(itertools.product(range(repeats), endings, envs))
    if not grid:
        raise ValueError("the grid is empty: args and envs need an item each, and repeats must be at least 1")
    tasks = [
        Task(command, [*words_of(argv), *ending], options | {"env": {**(options.get("env") or {}), **env}}, timeout)
        for _, ending, env in grid
    ]

    runs: dict[int, SweepRun] = {}
    failures: list[str] = []
    with Monitor() as monitor:
        try:
            for index, outcome in _outcomes(tasks, executor):
                repeat, ending, env = grid[index]
                if isinstance(outcome.result, Profile):
                    runs[index] = SweepRun(ending, env, repeat, outcome.host, outcome.result)
                else:
                    failures.append(f"{' '.join(tasks[index].argv)} on {outcome.host}: {outcome.result}")
                monitor.status(f"{len(runs) + len(failures)} of {len(tasks)} runs")
        except KeyboardInterrupt:
            raise Interrupted(_in_order(runs)) from None
    result = _in_order(runs)
    if failures:
        raise SweepError(f"{len(failures)} of {len(tasks)} runs failed. The first was {failures[0]}", result)
    if output is not None:
        try:
            result.profile.save(output)
        except (Error, OSError) as error:
            raise SweepError(f"all runs finished, but they cannot be saved as one profile: {error}", result) from error
    return result


def _place_of(run: SweepRun) -> dict[str, Any]:
    return {"args": " ".join(run.args), "repeat": run.repeat, "host": run.host, **run.env}


def _in_order(runs: dict[int, SweepRun]) -> Sweep:
    return Sweep(tuple(runs[index] for index in sorted(runs)))


def _outcomes(tasks: list[Task], executor: Executor | DaskClient | None) -> Iterator[tuple[int, Outcome]]:
    if executor is None:
        yield from enumerate(map(perform, tasks))
        return
    if isinstance(executor, DaskClient):
        executor = executor.get_executor()  # Dask reruns a lost worker's tasks by itself.
    futures: dict[Future[Outcome], int] = {}
    # Not `as_completed`, which waits for ever for the futures that a pool cancels as it shuts down.
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        for index, task in enumerate(tasks):
            future = _submit(executor, task)
            futures[future] = index
            future.add_done_callback(ended.put)
        for _ in tasks:
            future = ended.get()
            yield futures[future], _outcome_of(future)
    finally:
        for future in futures:
            future.cancel()


def _submit(executor: Executor, task: Task) -> Future[Outcome]:
    try:
        return executor.submit(perform, task)
    except Exception as error:  # Each executor has its own for being closed or broken.
        refused: Future[Outcome] = Future()
        refused.set_exception(error)
        return refused


def _outcome_of(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        return Outcome("a worker", Error("it was cancelled, as when the executor is closed or loses its scheduler."))
    error = future.exception()
    return future.result() if error is None else Outcome("a worker", Error(repr(error)))
