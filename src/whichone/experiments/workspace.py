"""A folder of stages. Each is redone only if what it depends on has changed."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from whichone.data.coco import playable
from whichone.data.datasets import read_scenes, scene_splits
from whichone.data.games import find_splits, write_games
from whichone.data.reading import a_few
from whichone.data.yolo import is_yolo
from whichone.errors import InputError
from whichone.evaluation.tracks import draw_games, simulate
from whichone.files import HIDDEN, atomic
from whichone.models.folder import WEIGHTS
from whichone.progress import notice
from whichone.training.corpus import Corpus, file_fingerprint
from whichone.training.job import Job, holding, plan, train
from whichone.training.record import Record, differences, edited_since, read_record

OFFICIAL_SIZES = {"train": 108_000, "valid": 23_500, "test": 23_785}
"""About the 155,000 games of the official data."""
FORMAT = 1
_MARK = "whichone-workspace.json"

Result = TypeVar("Result")


class _Stage(msgspec.Struct):
    depends_on: Any
    result: msgspec.Raw


class Workspace:
    def __init__(self, folder: Path, source: Path, sizes: dict[str, int] = OFFICIAL_SIZES) -> None:
        """`source` holds the three splits: as games, or as scenes to simulate games on."""
        self.folder, self._source, self._sizes = folder, source, sizes
        self.scenes = scene_splits(source)
        self._games = None if self.scenes else find_splits(source)
        self.edited: set[str] = set()
        """The source files that have changed since some model that is in use was trained."""
        _claim(folder)

    def held(self, shared: bool) -> AbstractContextManager[None]:
        """One process at a time writes the report. Those that only share the work take no lock."""
        return nullcontext() if shared else holding(self.folder)

    def stage(
        self, name: str, depends_on: Any, kind: type[Result], work: Callable[[], Result]
    ) -> Result:
        """The stored result if it was made from the same inputs, and otherwise a new one."""
        path = self.folder / "stages" / f"{name}.json"
        depends_on = msgspec.json.decode(msgspec.json.encode(depends_on, enc_hook=_fingerprint))
        with suppress(FileNotFoundError, msgspec.MsgspecError):  # Then it is done again.
            stored = msgspec.json.decode(path.read_bytes(), type=_Stage)
            if stored.depends_on == depends_on:
                return msgspec.json.decode(stored.result, type=kind)
        notice(f"{self.folder}: {name}")
        result = work()
        with atomic(path, overwrite=True) as draft:
            stage = _Stage(depends_on, msgspec.Raw(msgspec.json.encode(result)))
            draft.write_bytes(msgspec.json.encode(stage))
        return result

    def file_stage(self, path: Path, depends_on: Any, write: Callable[[], None]) -> Path:
        """A stage whose result is a file, which is also written again if it has gone."""
        name = "-".join(path.relative_to(self.folder).parts)
        if not path.exists():
            (self.folder / "stages" / f"{name}.json").unlink(missing_ok=True)
        self.stage(name, depends_on, type(None), write)
        return path

    @cached_property
    def games(self) -> dict[str, Path]:
        """The file of each split."""
        return self._games or {split: self._simulated(split) for split in self.scenes}

    def _simulated(self, split: str) -> Path:
        path, size = self.folder / "games" / f"{split}.jsonl.gz", self._sizes[split]
        source = self.scenes[split]
        scenes = cache(lambda: playable(read_scenes(source, split=split)))

        def write() -> None:
            if not scenes():
                raise InputError(f"{source}: the filter for 3 to 20 objects leaves no image.")
            write_games(simulate(draw_games(scenes(), size)), path, overwrite=True)

        if is_yolo(source):  # Its labels change while its data.yaml stays the same.
            content = hashlib.sha256(msgspec.json.encode(scenes())).hexdigest()
            return self.file_stage(path, [content, size], write)
        return self.file_stage(path, [source, size], write)

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def train(self, job: Job, corpus: Corpus) -> Path:
        """Run the job. Another run in its folder is set aside, and comes back when it is wanted."""
        # Processes that share the work with --only all come here for the partners, so they wait.
        with holding(self.folder, f"{job.out.name}-", wait=True):
            self._make_room(job.out, plan(job, corpus))
            record = train(job, corpus, overwrite=True)
        if edited := set(edited_since(record)) - self.edited:
            self.edited |= edited
            notice(f"{self.folder}: {self.caveat}")
        return job.out

    @property
    def caveat(self) -> str:
        """For the report: empty, unless some of its models are older than the code."""
        if not self.edited:
            return ""
        return (
            f"Some models were trained before changes to {a_few(sorted(self.edited))}. Their "
            "networks are the same, so they were kept. If you edited how they learn, delete "
            "their folders under models/ to train them again."
        )

    def _make_room(self, folder: Path, wanted: Record) -> None:
        replaced = self.folder / "replaced" / folder.name
        if (there := read_record(folder)) and (changed := differences(there, wanted)):
            replaced.mkdir(parents=True, exist_ok=True)
            place = next(path for n in count(1) if not (path := replaced / str(n)).exists())
            folder.rename(place)
            notice(f"{folder} held a run with {'; '.join(changed)}. It is now in {place}.")
        for earlier in sorted(replaced.glob("*")):
            record = read_record(earlier)
            if record and not differences(record, wanted) and not folder.exists():
                earlier.rename(folder)


class _Mark(msgspec.Struct):
    format: int


def _claim(folder: Path) -> None:
    """Mark a new or empty folder as a workspace, or check the mark that it has."""
    mark = folder / _MARK
    if not mark.exists():
        if any(path != mark and not path.name.startswith(HIDDEN) for path in folder.glob("*")):
            raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
        with atomic(mark, overwrite=True) as draft:
            draft.write_bytes(msgspec.json.encode(_Mark(FORMAT)))
    try:
        version = msgspec.json.decode(mark.read_bytes(), type=_Mark).format
    except msgspec.MsgspecError as error:
        raise InputError(f"{mark} is damaged: {error}") from None
    if version != FORMAT:
        raise InputError(f"{mark} was not written by this version of whichone. Upgrade it.")


def _fingerprint(path: Path) -> str:
    """A stage depends on what a file or a model holds, and not on where it lies."""
    return file_fingerprint(path / WEIGHTS if path.is_dir() else path)
