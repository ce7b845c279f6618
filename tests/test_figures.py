import numpy as np
import toys

from whichone.experiments.figures import representations
from whichone.players.neural import NeuralQuestioner


def test_a_strip_is_the_regions_first_representation_times_its_belief():
    model, (dialogue,) = toys.model("vdst"), toys.dialogues(1, rounds=3)
    beliefs = np.array([state.belief for state in NeuralQuestioner(model).inspect(dialogue)])
    strips = representations(model, dialogue)
    assert strips.shape == (*beliefs.shape, 8) and not np.allclose(beliefs[0], beliefs[3])
    first = strips[0] * len(dialogue.view.scene.objects)
    np.testing.assert_allclose(strips, beliefs[..., None] * first, atol=1e-5)
