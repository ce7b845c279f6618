"""Which part fills each slot of a question generator, and what its weights are called on disk."""

from typing import Any

from msgspec.structs import replace
from torch import nn

from whichone.errors import InputError
from whichone.models import attention, decoder, guide, regions, states, trackers
from whichone.models.config import QuestionerConfig
from whichone.models.part import Part, can_be_named, variant_parts


def standard_parts(config: QuestionerConfig) -> dict[str, type[Part]]:
    parts: list[type[Part]] = [
        {"joined": regions.RegionEncoder, "fused": regions.FeatureFusion}[config.encoder],
        {
            "none": guide.Guide,
            "pointer": guide.CategoryGuide,
            "random": guide.CategoryGuide,
            "clause": guide.ClauseGuide,
        }[config.guide],
        _state(config),
        regions.RegionScaling,
        {"osda": attention.DifferenceAttention, "mean": attention.MeanPooling}[config.attention],
        decoder.Decoder,
        {
            "none": trackers.NoTracker,
            "cmm": trackers.CrossModalMatching,
            "likelihood": trackers.LikelihoodTracker,
        }[config.tracker],
        trackers.BeliefUpdate,
        decoder.WordLoss,
    ]
    if config.tracker == "likelihood":
        parts.append(trackers.BeliefStop)
    return {part.slot: part for part in parts}


def _state(config: QuestionerConfig) -> type[Part]:
    if config.guide in ("pointer", "random") and config.tracker != "likelihood":
        return states.CategoryState if config.similarity else states.StateWithoutSimilarity
    return states.ConstantState if config.tracker == "none" else states.BeliefState


def chosen_parts(config: QuestionerConfig) -> dict[str, Any]:
    """The class for each slot: the user's own, where the config names one."""
    parts = standard_parts(config)
    for slot, part in variant_parts(config).items():
        if slot not in parts and slot != trackers.BeliefStop.slot:
            slots = ", ".join(parts)
            raise InputError(f"{part.__name__}'s slot, {slot!r}, is not one of {slots}.")
        parts[slot] = part
    return parts


def config_of(model: Any) -> Any:
    """The config that builds this model again, with any part that was put in after it was built."""
    if not isinstance(model.config, QuestionerConfig):
        return model.config
    held = {slot: type(part) for slot, part in model.named_children()}
    if held == chosen_parts(model.config):
        return model.config
    standard = standard_parts(model.config)
    own = {slot: part for slot, part in held.items() if part is not standard.get(slot)}
    for slot, part in own.items():
        if not can_be_named(part) or getattr(part, "slot", None) != slot:
            raise InputError(
                f"{part.__name__} cannot be saved as the model's `{slot}`. Derive it from the part "
                "that it replaces, and give it a name of its own."
            )
    return replace(model.config, variant=",".join(part.__name__ for part in own.values()))


def _file_keys(model: nn.Module, prefix: str) -> dict[str, str]:
    keys: dict[str, str] = {}
    for slot, part in model.named_children():
        if (own_prefix := getattr(part, "key_prefix", None)) is not None:
            keys |= {
                f"{prefix}{slot}.{key}": prefix + own_prefix + key for key in part.state_dict()
            }
    return keys


def _rename(weights: dict[str, Any], names: dict[str, str]) -> None:
    weights.update({new: weights.pop(old) for old, new in names.items() if old in weights})


def to_file_keys(model: nn.Module, weights: dict[str, Any], prefix: str, *_: object) -> None:
    """A hook for after `state_dict`."""
    _rename(weights, _file_keys(model, prefix))


def from_file_keys(model: nn.Module, weights: dict[str, Any], prefix: str, *_: object) -> None:
    """A hook for before `load_state_dict`."""
    _rename(weights, {new: old for old, new in _file_keys(model, prefix).items()})
