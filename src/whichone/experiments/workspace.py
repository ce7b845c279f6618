"""A folder of stages. Each is redone only if what it depends on has changed."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from whichone.data.coco import playable, read_coco
from whichone.data.games import find_splits, write_games
from whichone.errors import InputError
from whichone.evaluation.tracks import draw_games, simulate
from whichone.files import atomic
from whichone.models.folder import WEIGHTS
from whichone.progress import notice
from whichone.training.corpus import Corpus, file_fingerprint
from whichone.training.job import Job, plan, train
from whichone.training.record import differences, read_record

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
        """`source` holds the three splits: as games, or as COCO scenes to simulate games on."""
        self.folder, self._source, self._sizes = folder, source, sizes
        self.scenes = _scene_files(source)
        self._games = None if self.scenes else find_splits(source)
        if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
            raise InputError(f"{folder} holds other files. Choose a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARK).write_bytes(msgspec.json.encode({"format": FORMAT}))

    def stage(
        self, name: str, depends_on: Any, kind: type[Result], work: Callable[[], Result]
    ) -> Result:
        """The stored result if it was made from the same inputs, and otherwise a new one."""
        path = self.folder / "stages" / f"{name}.json"
        depends_on = msgspec.json.decode(msgspec.json.encode(depends_on, enc_hook=_fingerprint))
        if path.exists():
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

        def write() -> None:
            scenes = playable(read_coco(self.scenes[split]))
            if not scenes:
                raise InputError(
                    f"{self.scenes[split]}: the filter for 3 to 20 objects leaves no image."
                )
            write_games(simulate(draw_games(scenes, size)), path, overwrite=True)

        return self.file_stage(path, [self.scenes[split], size], write)

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def train(self, job: Job, corpus: Corpus) -> Path:
        """Run the job. Another run in its folder is set aside, and comes back when it is wanted."""
        wanted, shelf = plan(job, corpus), self.folder / "replaced" / job.out.name
        if (there := read_record(job.out)) and (changed := differences(there, wanted)):
            shelf.mkdir(parents=True, exist_ok=True)
            place = next(path for n in count(1) if not (path := shelf / str(n)).exists())
            job.out.rename(place)
            notice(f"{job.out} held a run with {'; '.join(changed)}. It is now in {place}.")
        for earlier in sorted(shelf.glob("*")):
            record = read_record(earlier)
            if record and not differences(record, wanted) and not job.out.exists():
                earlier.rename(job.out)
        train(job, corpus, overwrite=True)
        return job.out


def _fingerprint(path: Path) -> str:
    """A stage depends on what a file or a model holds, and not on where it lies."""
    return file_fingerprint(path / WEIGHTS if path.is_dir() else path)


def _scene_files(source: Path) -> dict[str, Path]:
    """The splits' COCO files, if the folder holds those and no games."""
    found = {
        split: path
        for split in OFFICIAL_SIZES
        for ending in ("json", "json.gz")
        if (path := source / f"{split}.{ending}").is_file()
    }
    if any(source.glob("*.jsonl*")):
        return {}
    if found and (missing := [split for split in OFFICIAL_SIZES if split not in found]):
        raise InputError(f"{source} lacks {missing[0]}.json.gz, the scenes of that split.")
    return found
