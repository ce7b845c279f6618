"""Finding a model's files in a folder, in Hugging Face's cache, or on its hub."""

import sys
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from whichone.errors import InputError
from whichone.progress import notice

PATIENCE = 60.0
"""The seconds without news after which a download counts as hung."""

_SAFE = (".json", ".safetensors", ".txt", ".model")  # With vocabularies; never a pickle, or code.


class Model(NamedTuple):
    """A folder, or a model on the hub. Those that whichone chooses give every field."""

    name: str
    revision: str | None = None
    size: int = 0
    """Of `files` together, in bytes."""
    files: tuple[str, ...] = ()


class Progress(NamedTuple):
    name: str
    received: int
    size: int
    """0 while it is unknown."""
    error: str | None


def local_folder(model: Model) -> Path | None:
    """Where the whole model already is. Never touches the network."""
    if not model.revision and Path(model.name).is_dir():
        return Path(model.name)
    from huggingface_hub import try_to_load_from_cache

    if not _is_hub_name(model.name):
        return None
    config = try_to_load_from_cache(model.name, "config.json", revision=model.revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    needed = model.files or ("*.safetensors", "*processor_config.json")
    return folder if all(any(folder.glob(pattern)) for pattern in needed) else None


def is_here(*models: Model) -> bool:
    return all(map(local_folder, models))


def model_folder(model: Model) -> Path:
    """The model's folder. Waits for its download if need be, and shows the progress."""
    folder = local_folder(model) or _download_of(model, retry_after=0).wait()
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"The model {model.name} has no .safetensors weights. Other formats are pickles, which "
            "can run code, so they are not loaded."
        )
    return folder


def fetch(*models: Model) -> None:
    """Start the download of those that are missing, in the background. See `downloads`."""
    for model in models:
        if not is_here(model):
            _download_of(model, retry_after=PATIENCE)


def downloads() -> list[Progress]:
    """This process's downloads that are under way or have failed."""
    return [one.progress() for one in list(_downloads.values()) if one.folder is None]


class _Download:
    """On a daemon thread, so that neither Ctrl-C nor the program's end waits for the network."""

    def __init__(self, model: Model) -> None:
        self.folder: Path | None = None
        self.last_news = time.monotonic()
        self._model, self._size = model, model.size
        self._received: dict[str, int] = {}
        self._failure: str | None = None
        self._thread = threading.Thread(target=self._run, name="download", daemon=True)
        self._thread.start()

    def progress(self) -> Progress:
        hung = time.monotonic() - self.last_news > PATIENCE
        cause = self._failure or (f"Nothing arrived for {PATIENCE:g} s" if hung else None)
        error = cause and (
            f"The model {self._model.name} could not be downloaded from Hugging Face. Check "
            f"{'' if self._model.revision else 'the name and '}your connection. ({cause})"
        )
        return Progress(self._model.name, sum(list(self._received.values())), self._size, error)

    def wait(self) -> Path:
        from rich import console, progress

        size = f" ({self._size / 1e6:,.0f} MB)" if self._size else ""
        notice(f"Downloading {self._model.name}{size}. This happens once.")
        with progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            disable=not sys.stderr.isatty(),
        ) as bar:
            task = bar.add_task("")
            while self.folder is None:
                now = self.progress()
                if now.error:
                    raise InputError(now.error)
                bar.update(task, completed=now.received, total=now.size or None)
                self._thread.join(0.1)
        return self.folder

    def _run(self) -> None:
        from huggingface_hub import hf_hub_download

        name, revision = self._model.name, self._model.revision
        try:
            # The config comes last, so a model that has it is whole. `snapshot_download` is of no
            # use here: the program could not end before its threads do.
            for file in sorted(self._model.files or self._listed(), key="config.json".__eq__):
                path = hf_hub_download(name, file, revision=revision, tqdm_class=self._meter(file))
                self.last_news = time.monotonic()
            self.folder = Path(path).parent
        except Exception as error:  # The hub passes on the errors of whichever client it uses.
            cause = error.__cause__ or error
            self._failure = str(cause).strip().partition("\n")[0] or type(cause).__name__

    def _listed(self) -> list[str]:
        from huggingface_hub import model_info

        listed = model_info(self._model.name, files_metadata=True).siblings or []
        files = [f for f in listed if f.rfilename.endswith(_SAFE) and "/" not in f.rfilename]
        self._size = sum(file.size or 0 for file in files)
        return [file.rfilename for file in files] or ["config.json"]

    def _meter(self, file: str) -> Any:
        """A kind of progress bar that draws nothing and reports here."""
        from tqdm import tqdm

        download = self

        class Meter(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(initial=options.get("initial", 0), disable=True)

            def update(self, n: int = 1) -> None:
                self.n += n
                # A file may have two bars, for the network and for the disk.
                download._received[file] = max(self.n, download._received.get(file, 0))
                download.last_news = time.monotonic()

            def set_postfix_str(self, *args: Any, **options: Any) -> None:
                pass

        return Meter


_downloads: dict[Model, _Download] = {}
_starting = threading.Lock()


def _download_of(model: Model, retry_after: float) -> _Download:
    if model.name.endswith(".safetensors") or not _is_hub_name(model.name):
        raise InputError(f"The model {model.name} is no file or folder, and no Hugging Face name.")
    with _starting:
        known = _downloads.get(model)
        over = known and (known.folder or known.progress().error)
        if not known or (over and time.monotonic() - known.last_news >= retry_after):
            _downloads[model] = _Download(model)
        return _downloads[model]


def _is_hub_name(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True
