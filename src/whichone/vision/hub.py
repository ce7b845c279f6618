"""Finding a model's files in a folder, in Hugging Face's cache, or on its hub."""

from pathlib import Path

from whichone.errors import InputError
from whichone.progress import notice

_FILES = ["*.json", "*.safetensors"]  # Never a pickle, and never code.


def local_folder(name: str) -> Path | None:
    """Where the whole model already is. Never touches the network."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    config = _is_hub_name(name) and try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    whole = any(folder.glob("*.safetensors")) and any(folder.glob("*processor_config.json"))
    return folder if whole else None


def model_folder(name: str) -> Path:
    """The model's folder, downloaded if need be."""
    folder = local_folder(name) or _download(name)
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"The detector {name} has no .safetensors weights. Other formats are pickles, which "
            "can run code, so they are not loaded."
        )
    return folder


def _is_hub_name(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if name.endswith(".safetensors") or not _is_hub_name(name):
        raise InputError(f"The detector {name} is no file or folder, and no Hugging Face name.")
    notice(f"Downloading the detector {name}. This happens once.")
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # The hub passes on the errors of whichever client it uses.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The detector {name} is no folder here, and could not be downloaded from Hugging "
            f"Face. Check the name and your connection. ({cause})"
        ) from None
