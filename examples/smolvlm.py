"""A small vision-language model as the questioner. It sees the photo and the turns, and no boxes.

whichone eval games.jsonl --photos photos --agent examples/smolvlm.py:agent
"""

from functools import lru_cache

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from whichone.hardware import best_device
from whichone.play.agents import load_agent
from whichone.play.roles import Agent

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = "I am thinking of one of the objects in this picture. Ask yes/no questions to find it."
# Left to itself, a model this small asks "Is it sunny?". So it is given a request and its first
# words: one until an answer is yes, and the other after that.
WHAT = "Which object in the picture could it be?", "Is it the"
WHERE = "Ask where it is: left, right, top, bottom or middle.", "Is it on the"


class SmolVLM:
    def __init__(self):
        one_tile = {"do_image_splitting": False, "size": {"longest_edge": 512}}
        self.processor = AutoProcessor.from_pretrained(MODEL, **one_tile)
        self.model = AutoModelForImageTextToText.from_pretrained(MODEL).to(best_device())
        self.features = lru_cache(maxsize=32)(self.encode)  # The slow part, so once a photo.

    def ask(self, dialogues):
        return [self.next_question(dialogue) for dialogue in dialogues]

    def encode(self, view):
        pixels = self.processor.image_processor([[view.photo]], return_tensors="pt").pixel_values
        return self.model.get_image_features(pixels.to(self.model.device)).pooler_output[0]

    @torch.inference_mode()
    def next_question(self, dialogue):
        said = " ".join(f"{turn.question} {turn.answer}." for turn in dialogue.turns)
        request, opening = WHERE if any(t.answer == "yes" for t in dialogue.turns) else WHAT
        prompt = " ".join(filter(None, [PROMPT, dialogue.hint, said, request]))
        text = f"<|im_start|>User:<image>{prompt}<end_of_utterance>\nAssistant: {opening}"
        inputs = self.processor(text=text, images=[dialogue.view.photo], return_tensors="pt")
        tokens = inputs.input_ids.to(self.model.device)
        embedded = self.model.get_input_embeddings()(tokens)
        embedded[tokens == self.model.config.image_token_id] = self.features(dialogue.view)
        output = self.model.generate(
            input_ids=tokens,
            inputs_embeds=embedded,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=6,
            no_repeat_ngram_size=len(opening.split()) + 1,  # Or it asks one question for ever.
            eos_token_id=self.processor.tokenizer.convert_tokens_to_ids(["?", ".", ","]),
        )
        words = self.processor.decode(output[0, tokens.shape[1] :], skip_special_tokens=True)
        return f"{opening}{words.rstrip('?., ')}?"


def agent():
    """With the planner's guesser, which chooses among the detections."""
    guesser = load_agent("planner").guesser
    return Agent("SmolVLM", SmolVLM(), guesser, deterministic=True, weighs_evidence=True)
