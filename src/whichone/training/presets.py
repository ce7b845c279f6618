"""The models by name, at the papers' size and at a size that two cores train in minutes."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from whichone.errors import InputError
from whichone.models.config import (
    GuesserConfig,
    ModelConfig,
    OracleConfig,
    QuestionerConfig,
    TrackingGuesserConfig,
)
from whichone.training.settings import Recipe, Settings

PRESETS = ("small", "paper")
_MAX_CONFIG_BYTES = 16_000  # The parser's time and memory grow with the square of a key's length.

_VDST = QuestionerConfig()
_OCVD = replace(_VDST, encoder="fused", guide="pointer", similarity=True)
MODELS: dict[str, ModelConfig] = {
    "oracle": OracleConfig(),
    "guesser": GuesserConfig(),
    "gst": TrackingGuesserConfig(),
    "gst-plus": TrackingGuesserConfig(likelihood=True, layout=True),
    "baseline": replace(_VDST, tracker="none", attention="mean", hidden=1024),
    "vdst": _VDST,
    "vdst-no-state": replace(_VDST, tracker="none"),
    "vdst-no-osda": replace(_VDST, attention="mean"),
    "ocvd": _OCVD,
    "ocvd-no-similarity": replace(_OCVD, similarity=False),
    "ocvd-random-category": replace(_OCVD, guide="random"),
    "ocvd-no-category": replace(_OCVD, guide="none", similarity=False),
    "ocvd-plus": replace(_VDST, encoder="fused", guide="clause", tracker="likelihood", layout=True),
}

_SMALL_WIDTH = 96
_SMALL = Settings(
    epochs=1, min_steps=500, batch=128, optimizer="muon", learning_rate=0.01, decay=True,
    clip=1, checks=5, validation_games=2000,
)  # fmt: skip


def _shrunk(config: ModelConfig) -> ModelConfig:
    sizes = {name: getattr(config, name, 0) for name in ("width", "hidden", "words", "labels")}
    return replace(config, **{name: n * _SMALL_WIDTH // 512 for name, n in sizes.items() if n})


def _paper_settings(name: str, self_play: bool) -> Settings:
    if not isinstance(MODELS[name], QuestionerConfig):
        return Settings(epochs=30, checks=30)
    if not self_play:
        return Settings()
    if name.startswith("ocvd"):
        return Settings(epochs=100, checks=100, optimizer="sgd", learning_rate=1e-4)
    return Settings(epochs=500, checks=500, optimizer="sgd", learning_rate=1e-3)


def _small_settings(name: str, self_play: bool, scripted: bool) -> Settings:
    if name == "oracle":
        return replace(_SMALL, batch=512, epochs=1.5)
    if not isinstance(MODELS[name], QuestionerConfig):
        tuning = replace(_SMALL, epochs=0.5, learning_rate=3e-3, questions=(5, 8))
        return tuning if self_play else replace(_SMALL, epochs=2)
    if not self_play:
        return replace(_SMALL, boost=True)
    reinforce = replace(_SMALL, boost=True, epochs=0.3, min_steps=250, learning_rate=4e-3)
    reinforce = replace(reinforce, reward="gain", discount=0.0, sharpen=2.5, questions=(5, 5, 8))
    if scripted:
        return replace(reinforce, questions=(8, 8, 8, "auto"), repeat_cost=1.0)
    return reinforce


def recipe_for(name: str, preset: str, self_play: bool = False, scripted: bool = False) -> Recipe:
    """`scripted` says that self-play is against the scripted answerer, and not an Oracle."""
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. Choose one of {', '.join(MODELS)}.")
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose one of {', '.join(PRESETS)}.")
    config, settings = MODELS[name], _paper_settings(name, self_play)
    if preset == "small":
        config, settings = _shrunk(config), _small_settings(name, self_play, scripted)
    if name.endswith("-plus"):
        settings = replace(settings, teaching=4.0, tracking=0.1 * (name == "ocvd-plus"))
    return Recipe(config, settings)


def _merged(recipe: Recipe, changes: dict[str, Any], source: object) -> Recipe:
    fields = msgspec.to_builtins(recipe)
    for section, values in changes.items():
        if section not in fields or not isinstance(values, dict):
            raise InputError(f"{source}: {section!r} must come under `model` or `training`.")
        if section == "training" and "epochs" in values:
            fields[section]["min_steps"] = 1  # Whoever asks for one epoch means one.
        fields[section] |= values
    try:
        return msgspec.convert(fields, Recipe)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {error}") from None


def _read_toml(file: Path) -> dict[str, Any]:
    with file.open("rb") as opened:
        text = opened.read(_MAX_CONFIG_BYTES + 1)
    if len(text) > _MAX_CONFIG_BYTES:
        raise InputError(
            f"{file} is too long for a config: the limit is {_MAX_CONFIG_BYTES:,} bytes."
        )
    try:
        return tomllib.loads(text.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise InputError(f"{file} is nested too deeply for a config.") from None


def overridden(recipe: Recipe, file: Path | None, assignments: Sequence[str]) -> Recipe:
    """The recipe changed by a TOML file, then by assignments such as `training.epochs=3`."""
    if file is not None:
        recipe = _merged(recipe, _read_toml(file), file)
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        section, dot, name = key.strip().partition(".")
        if not (equals and dot):
            raise InputError(f"--set {assignment}: write it like training.epochs=3.")
        try:
            value = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            value = text.strip()  # A bare word, such as sgd.
        recipe = _merged(recipe, {section: {name: value}}, f"--set {assignment}")
    return recipe
