"""An Optuna study that survives a kill, and that several processes can work on at once."""

import pickle
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from optuna.distributions import BaseDistribution
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial, TrialState, create_trial

_NAME = "search"


class Grid(optuna.samplers.GridSampler):
    def after_trial(self, *_: object) -> None:
        """Its own would stop Optuna's loop at the end of the grid, but the loop here is ours."""


class Guided(optuna.samplers.TPESampler):
    """Its first trial has the ``first`` settings, which give the pruner a good run to judge by."""

    def __init__(self, first: Mapping[str, object], seed: int) -> None:
        super().__init__(n_startup_trials=6, seed=seed)
        self._first = first

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, name: str, among: BaseDistribution
    ) -> object:
        drawn = super().sample_independent(study, trial, name, among)
        if trial.number == 0 and name in self._first:
            # Optuna refuses a trial whose value is outside its range.
            with suppress(ValueError):
                create_trial(params={name: self._first[name]}, distributions={name: among}, value=0)
                return self._first[name]
        return drawn


class SharedStudy:
    """Whoever runs a trial holds its file lock, so a running trial with none was interrupted."""

    def __init__(
        self, folder: Path, sampler: optuna.samplers.BaseSampler, pruner: optuna.pruners.BasePruner
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._lock = folder, FileLock(folder / "study.lock")
        with self._lock:
            try:
                self._storage = self._open_journal()
            except ValueError:
                for name in ("journal", "sampler"):
                    (folder / name).unlink(missing_ok=True)
                self._storage = self._open_journal()
            self.study = optuna.create_study(
                storage=self._storage,
                sampler=sampler,
                pruner=pruner,
                study_name=_NAME,
                load_if_exists=True,
            )

    def trials(
        self, count: int, suggest: Callable[[optuna.Trial], object]
    ) -> Generator[optuna.Trial, None, None]:
        """This process's share of the first ``count`` trials, each to be told its result before
        the next is asked for. It ends when all of them have finished, here or elsewhere."""
        while True:
            with self._lock:
                known = self.study.get_trials(deepcopy=False)[:count]
                running = [t.number for t in known if t.state is TrialState.RUNNING]
                numbers = running + [len(known)] * (len(known) < count)
                claim = next(filter(None, map(self._claim, numbers)), None)
                if claim is not None:
                    number, lock = claim
                    trial = self._take_up(number) if number in running else self._draw(suggest)
            if claim is not None:
                try:
                    if trial is not None:
                        yield trial
                finally:
                    lock.release()
            elif running:
                with self._trial_lock(running[0]):
                    pass
            else:
                return

    def first(self, count: int) -> optuna.Study:
        """A copy with those trials alone, since another run may have asked for more."""
        study = optuna.create_study()
        study.add_trials(self.study.trials[:count])
        return study

    def _open_journal(self) -> JournalStorage:
        # Optuna's own lock is a file that a killed process leaves behind.
        lock = FileLock(self._folder / "journal.lock")
        return JournalStorage(JournalFileBackend(str(self._folder / "journal"), lock))

    def _trial_lock(self, number: int) -> FileLock:
        return FileLock(self._folder / f"trial-{number}.lock")

    def _claim(self, number: int) -> tuple[int, FileLock] | None:
        lock = self._trial_lock(number)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return number, lock
        return None

    def _take_up(self, number: int) -> optuna.Trial | None:
        """None if its owner has finished it since the study was last read."""
        study_id = self._storage.get_study_id_from_name(_NAME)
        trial_id = self._storage.get_trial_id_from_study_id_trial_number(study_id, number)
        is_running = self._storage.get_trial(trial_id).state is TrialState.RUNNING
        return optuna.Trial(self.study, trial_id) if is_running else None

    def _draw(self, suggest: Callable[[optuna.Trial], object]) -> optuna.Trial:
        """The sampler's state is kept beside the study. Seeded afresh, it would repeat itself."""
        saved, partial = self._folder / "sampler", self._folder / "partial-sampler"
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError):
            self.study.sampler = pickle.loads(saved.read_bytes())
        trial = self.study.ask()
        suggest(trial)
        partial.write_bytes(pickle.dumps(self.study.sampler))
        partial.replace(saved)
        return trial
