from dataclasses import replace
from itertools import product
from random import Random

import pytest
import torch
import toys

from whichone.data.vocabulary import END, STOP
from whichone.game import Answer, Turn
from whichone.models import fast
from whichone.models.beam import best_extensions
from whichone.models.decoder import LSTMState
from whichone.models.decoding import Decoding, Prompt, Writer
from whichone.play.agents import load_agent
from whichone.play.loop import Rounds
from whichone.players.neural import NeuralQuestioner, TeacherForcing

pytestmark = pytest.mark.usefixtures("either_form")

NAMES = ["vdst", "ocvd", "ocvd-random-category", "baseline", "ocvd-plus"]


def play(player, dialogues, rounds=3):
    """Each game's answers depend on that game alone."""
    batch = Rounds(player, [replace(d, turns=(), limit=rounds, memory=None) for d in dialogues])
    while batch.questions:
        games = [batch.dialogues[place] for place in batch.questions]
        batch.hear([Random(7 * d.view.scene.id + len(d.turns)).choice(list(Answer)) for d in games])
    return batch.dialogues


def forced(model, dialogues, max_tokens=12):
    """By teacher forcing: the log-probabilities at each word, and the words."""
    output = TeacherForcing(model).read(dialogues)
    logits = toys.allowed(model.decoder.logits(output.hidden), output.words.position, max_tokens)
    return logits.log_softmax(1), output.words


@pytest.mark.parametrize("name", NAMES)
def test_step_by_step_decoding_equals_teacher_forcing(name):
    model = toys.model(name)
    played = play(NeuralQuestioner(model, bfloat16=False), toys.dialogues(8))
    log_probs, words = forced(model, played)
    assert torch.equal(log_probs.argmax(1), words.targets)
    assert len({dialogue.turns for dialogue in played}) > 2


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("method", ["greedy", "beam", "sampling"])
def test_questions_do_not_depend_on_batch_mates(name, method):
    player = NeuralQuestioner(toys.model(name), Decoding(method, 3), bfloat16=False)
    dialogues = toys.dialogues(5)
    assert [d.turns for d in play(player, dialogues)] == [
        play(player, [d])[0].turns for d in dialogues
    ]


@pytest.mark.parametrize("name", ["vdst", "ocvd"])
def test_a_game_picked_up_midway_goes_on_the_same(name):
    player = NeuralQuestioner(toys.model(name), bfloat16=False)
    played = play(player, toys.dialogues(6))
    cut = [replace(d, turns=d.turns[: i % 3], memory=None) for i, d in enumerate(played)]
    assert player.ask(cut) == [d.turns[i % 3].question for i, d in enumerate(played)]


def test_a_beam_of_one_is_greedy():
    model, dialogues = toys.model("ocvd"), toys.dialogues(10)
    greedy, beam = (
        [d.turns for d in play(NeuralQuestioner(model, Decoding(method, 1), False), dialogues)]
        for method in ("greedy", "beam")
    )
    assert greedy == beam


def every_question(words, longest):
    sequences = (s for n in range(1, longest + 1) for s in product(words, repeat=n))
    return [" ".join(sequence) + "?" for sequence in sequences]


def scores_of(model, dialogue, questions, max_tokens):
    """The log-probability and length of each question, if it came next."""
    options = [replace(dialogue.after(Turn(q, Answer.NO)), memory=None) for q in questions]
    log_probs, words = forced(model, options, max_tokens)
    last = words.round == len(dialogue.turns)
    each, game = log_probs.gather(1, words.targets[:, None])[last, 0], words.game[last]
    return torch.zeros(len(options)).index_add(0, game, each), game.bincount()


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_is_exhaustive_search(seed):
    words = ["a", "cat", "is"]
    model, questions = toys.model("vdst", words=words, seed=seed), every_question(words, 3)
    player = NeuralQuestioner(model, Decoding("beam", 60, max_tokens=4), bfloat16=False)
    for dialogue in play(player, toys.dialogues(3, seed=seed), rounds=2):
        for index, turn in enumerate(dialogue.turns):
            before = replace(dialogue, turns=dialogue.turns[:index])
            total, length = scores_of(model, before, questions, 4)
            assert turn.question == questions[(total / length).argmax()]


def test_sampling_draws_each_question_at_its_probability():
    words = ["a", "cat"]
    model, questions = toys.model("vdst", words=words), every_question(words, 2)
    (dialogue,) = toys.dialogues(1, rounds=0)
    player = NeuralQuestioner(model, Decoding("sampling", max_tokens=3), bfloat16=False)
    drawn = player.ask([replace(dialogue, id=number) for number in range(4000)])
    expected = scores_of(model, dialogue, questions, 3)[0].exp().tolist()
    assert [drawn.count(q) / 4000 for q in questions] == pytest.approx(expected, abs=0.025)


def test_it_stops_only_where_it_may_and_never_before_the_first_question():
    model = toys.model("vdst")
    model.decoder.logits.bias.data[[STOP, END]] = torch.tensor([99.0, 50.0])
    player, (dialogue,) = NeuralQuestioner(model), toys.dialogues(1)
    free = replace(dialogue, may_stop=True)
    fixed, stopped, first = player.ask([dialogue, free, replace(free, turns=())])
    assert stopped is None
    assert len(fixed.split()) == len(first.split()) == 1


@pytest.mark.parametrize(("words", "count"), [(16, 1), (32, 20), (4912, 1), (4912, 20)])
def test_the_best_extensions_are_those_of_topk(words, count):
    torch.manual_seed(0)
    scores, place, base = torch.randn(9, words), torch.randint(9, (4, 3)), torch.randn(4, 3)
    values, chosen = (base[..., None] + scores[place]).flatten(1).topk(count)
    expected = values, chosen // words, chosen % words
    torch.testing.assert_close(best_extensions(scores, place, base, count), expected)


def test_a_beam_asks_the_same_in_groups_of_any_size(monkeypatch):
    player = NeuralQuestioner(toys.model("vdst"), Decoding("beam", 5))
    together = [d.turns for d in play(player, toys.dialogues(12))]
    monkeypatch.setattr("whichone.models.beam._ROWS_TOGETHER", 4)
    assert [d.turns for d in play(player, toys.dialogues(12))] == together


@pytest.mark.parametrize("method", ["greedy", "beam", "sampling"])
def test_the_gpus_way_of_keeping_finished_questions_asks_the_same(method):
    model, dialogues = load_agent("vdst").questioner.model, toys.dialogues(8)
    cpu, gpu = (NeuralQuestioner(model, Decoding(method, 4)) for _ in range(2))
    gpu._current_twin().write.drops_finished = False
    asked = [d.turns for d in play(cpu, dialogues)]
    assert asked == [d.turns for d in play(gpu, dialogues)]
    assert len({len(turn.question.split()) for turns in asked for turn in turns}) > 1


@pytest.mark.parametrize("method", ["greedy", "beam", "sampling"])
def test_off_the_cpu_the_word_loop_never_reads_a_value(method):
    """Meta tensors hold no values, so whatever would wait for a GPU raises here."""
    decoder = fast.accelerated(toys.model("vdst").to("meta")).decoder
    write = Writer(fast.stepper(decoder), Decoding(method, 4))
    with torch.device("meta"):
        state, first = LSTMState(*torch.zeros(2, 3, 6)), torch.zeros(3, dtype=torch.long)
        uniforms = torch.ones(3, 12) if method == "sampling" else None
        prompt = Prompt(torch.zeros(3, 8), first, state, first.bool(), uniforms)
    assert write(prompt)[0].shape == (3, 12)
    write.drops_finished = True
    with pytest.raises(RuntimeError, match="meta"):
        write(prompt)
