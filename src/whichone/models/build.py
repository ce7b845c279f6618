"""A network from its config."""

from whichone.data.vocabulary import Vocabulary
from whichone.models.config import GuesserConfig, ModelConfig, OracleConfig, TrackingGuesserConfig
from whichone.models.guessers import Guesser, TrackingGuesser
from whichone.models.oracle import Oracle
from whichone.models.questioner import QuestionGenerator

Model = Oracle | Guesser | TrackingGuesser | QuestionGenerator


def build(config: ModelConfig, vocabulary: Vocabulary) -> Model:
    match config:
        case OracleConfig():
            return Oracle(config, vocabulary)
        case GuesserConfig():
            return Guesser(config, vocabulary)
        case TrackingGuesserConfig():
            return TrackingGuesser(config, vocabulary)
    return QuestionGenerator(config, vocabulary)
