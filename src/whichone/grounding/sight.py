"""The vision models as a grounder."""

MODELS: tuple[str, ...] = ()


def warm_up() -> None:
    """Download and load the models, so that the first question does not wait for them."""
