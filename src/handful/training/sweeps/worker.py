"""Running a study's trials, one after another, beside any other workers."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, TrialState

from handful.errors import HandfulError
from handful.training.learner import DivergedError
from handful.training.sweeps.collecting import deposit
from handful.training.sweeps.study import RUNS, Plan, folder_of, run_name
from handful.training.sweeps.trials import Trial, train_run
from handful.training.trainer import LAST, History, figure_text

log = logging.getLogger(__name__)

SAMPLERS = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}

_MOST_FRUITLESS_STARTS = 3
_NO_MEMORY = ("out of memory", "allocate memory", "bad_alloc", "bad allocation")


class Worker:
    def __init__(
        self,
        study: optuna.Study,
        storage: RDBStorage,
        plan: Plan,
        folder: Path,
        sampler: str,
        seed: int,
    ) -> None:
        self._study, self._storage, self._plan, self._folder = study, storage, plan, folder
        self._sampler, self._seed = SAMPLERS[sampler], seed
        self._objective = plan.learner_type.objective

    def run_next(self, budget: int | None) -> bool:
        """False once there is no interrupted trial to resume, and no room for a new one."""
        with self._claimed(budget) as trial:
            if trial is not None:
                self._run(trial)
        return trial is not None

    @contextlib.contextmanager
    def _claimed(self, budget: int | None) -> Iterator[optuna.Trial | None]:
        """A trial's lock dies with its process, which tells a killed trial from a running one."""
        with contextlib.ExitStack() as stack:
            with FileLock(self._folder / RUNS / ".lock"):
                trials, claimed = self._study.get_trials(deepcopy=False), None
                for old in filter(self._is_ours_unfinished, trials):
                    with contextlib.suppress(Timeout):
                        stack.enter_context(self._lock(old).acquire(timeout=0))
                        # It may have finished between the listing and the lock.
                        if not self._storage.get_trial(old._trial_id).state.is_finished():
                            claimed = optuna.Trial(self._study, old._trial_id)
                            break
                if claimed is None and (budget is None or len(trials) < budget):
                    claimed = self._study.ask()
                    claimed.set_user_attr("worker", self._plan.worker)
                    claimed.set_user_attr("name", run_name(claimed.number))
                    stack.enter_context(self._lock(claimed))
            yield claimed

    def _is_ours_unfinished(self, trial: FrozenTrial) -> bool:
        ours = not self._plan.storage or trial.user_attrs.get("worker") == self._plan.worker
        return ours and trial.state == TrialState.RUNNING

    def _lock(self, trial: FrozenTrial | optuna.Trial) -> FileLock:
        return FileLock(self._folder / RUNS / f".{trial.number}.lock")

    def _run(self, trial: optuna.Trial) -> None:
        run, pruned = folder_of(self._folder, trial), False

        def watch(history: History) -> bool:
            nonlocal pruned
            trial.set_user_attr("history", history)
            if len(history) > 1:
                trial.set_user_attr("starts", 0)
                reached = max(figures[self._objective] for figures in history[1:])
                if len(history) - 1 not in self._frozen(trial).intermediate_values:
                    trial.report(reached, len(history) - 1)
                pruned = history[-1]["step"] < settings.steps and trial.should_prune()
            return pruned

        chosen, starts = self._suggested(trial), trial.user_attrs.get("starts", 0)
        if starts >= _MOST_FRUITLESS_STARTS:
            return self._fail(trial, "it kept ending the process, as running out of memory does")
        try:
            settings = self._plan.settings(chosen)
        except HandfulError as error:
            return self._fail(trial, str(error))
        trial.set_user_attr("starts", starts + 1)
        try:
            history = train_run(self._plan, settings, self._folder, run, watch)
        except DivergedError as error:
            return self._fail(trial, str(error).partition(". Try")[0])
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and not any(t in str(error) for t in _NO_MEMORY):
                raise
            return self._fail(trial, "it ran out of memory")
        except (HandfulError, KeyboardInterrupt):
            # The user's doing or the machine's, such as a full disk, and no fault of the trial.
            trial.set_user_attr("starts", starts)
            raise
        ranked = sorted(history[1:], key=lambda figures: -figures[self._objective])
        trial.set_user_attr("history", history)
        if pruned:
            return self._finish(trial, TrialState.PRUNED)
        if self._plan.storage:
            steps = [int(figures["step"]) for figures in ranked]
            deposit(self._storage, self._plan.name, trial.number, run, steps)
        return self._finish(trial, TrialState.COMPLETE, ranked[0][self._objective])

    def _suggested(self, trial: optuna.Trial) -> dict[str, object]:
        # Seeded by its number, a trial is the same after a restart, and differs between workers.
        self._study.sampler = self._sampler(seed=(1_000_003 * self._seed + trial.number) % 2**32)
        space = self._plan.space.distributions(self._plan.learner_type.settings_type)
        for name, its in space.items():
            if isinstance(its, CategoricalDistribution):
                trial.suggest_categorical(name, its.choices)
            elif isinstance(its, IntDistribution):
                trial.suggest_int(name, its.low, its.high, step=its.step, log=its.log)
            elif isinstance(its, FloatDistribution):
                trial.suggest_float(name, its.low, its.high, step=its.step, log=its.log)
        return trial.params

    def _frozen(self, trial: optuna.Trial) -> FrozenTrial:
        return self._storage.get_trial(trial._trial_id)

    def _fail(self, trial: optuna.Trial, why: str) -> None:
        trial.set_user_attr("error", why)
        self._finish(trial, TrialState.FAIL)

    def _finish(self, trial: optuna.Trial, state: TrialState, value: float | None = None) -> None:
        done = Trial.of(self._study.tell(trial, value, state), self._objective)
        run = folder_of(self._folder, trial)
        # Only a finished run can be chosen, and none is resumed.
        useless = [run / LAST] if done.state == "finished" else run.glob("checkpoints/*.ckpt")
        for checkpoint in useless:
            checkpoint.unlink(missing_ok=True)
        outcome = done.error or figure_text(self._objective, done.figures[self._objective])
        log.info("%s: %s, %s", done.name, done.state, outcome)
