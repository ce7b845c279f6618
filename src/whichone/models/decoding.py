"""Choosing the words of one question for each game: sampling, greedy and beam search."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from whichone.data.vocabulary import END, MAX_TOKENS, STOP
from whichone.models.beam import WORD_BLOCK, best_extensions, live_groups, whole_group
from whichone.models.decoder import Decoder, LSTMState

Method = Literal["sampling", "greedy", "beam"]
_CERTAIN = 1e4  # Added to a logit, it leaves the other words no chance at all.


class Decoding(NamedTuple):
    method: Method = "greedy"
    width: int = 20
    """Of the beam."""
    max_tokens: int = MAX_TOKENS
    seed: int = 0
    """For sampling."""


def token_mask(position: Tensor, may_stop: Tensor, max_tokens: int) -> Tensor:
    """What to add to the special tokens' logits: a question has a word, and ends in "?" in time."""
    position, may_stop = torch.broadcast_tensors(position, may_stop)
    bias = torch.full((*position.shape, END + 1), -torch.inf, device=position.device)
    bias[..., STOP].masked_fill_((position == 0) & may_stop, 0)
    bias[..., END].masked_fill_(position > 0, 0).masked_fill_(position == max_tokens - 1, _CERTAIN)
    return bias


class Prompt(NamedTuple):
    """Where each game's question starts from."""

    context: Tensor
    word: Tensor
    state: LSTMState
    may_stop: Tensor
    uniforms: Tensor | None = None
    """For sampling: a uniform number above 0 for each game and position."""


class Stepper:
    """Runs a decoder word by word, without gradients."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder

    def prepare(self, context: Tensor) -> Tensor:
        """A round's context as a step takes it."""
        return context

    def __call__(
        self, context: Tensor, state: LSTMState, word: Tensor, lineage: Tensor | None = None
    ) -> tuple[Tensor, LSTMState]:
        """Read a word; give the next one's logits, padded to `WORD_BLOCK`, and the new state.

        In a beam several words follow one row of `context` and `state`: `lineage` says which.
        """
        if lineage is not None:
            context, state = context[lineage], state.rows(lineage)
        state = self.decoder(context, word, state)
        logits = self.decoder.logits(state.hidden).float()
        return F.pad(logits, (0, -logits.shape[1] % WORD_BLOCK), value=-torch.inf), state


class Writer:
    """Writes a question for each game."""

    def __init__(self, step: Stepper, decoding: Decoding) -> None:
        self.step, self.decoding = step, decoding
        self.drops_finished = step.decoder.embed.weight.is_cpu
        """On a GPU, finding out which questions have ended would cost a wait at every word."""

    @torch.no_grad()
    def __call__(self, prompt: Prompt) -> tuple[Tensor, LSTMState]:
        """Each game's words, padded with 0, and its state after them."""
        most = self.decoding.max_tokens
        positions = torch.arange(most, device=prompt.word.device)
        masks = token_mask(positions[:, None], prompt.may_stop, most)  # L, B, special tokens
        prompt = prompt._replace(context=self.step.prepare(prompt.context))
        return (self._beam if self.decoding.method == "beam" else self._single)(prompt, masks)

    def _single(self, prompt: Prompt, masks: Tensor) -> tuple[Tensor, LSTMState]:
        context, word, state, _, uniforms = prompt
        words = word.new_zeros(len(word), len(masks))
        final = LSTMState(*map(torch.empty_like, state))
        rows, going = torch.arange(len(word), device=word.device), torch.ones_like(word).bool()
        for position, mask in enumerate(masks):
            logits, stepped = self.step(context, state, word)
            logits[:, : END + 1].add_(mask.index_select(0, rows))
            if uniforms is None:
                word = _likeliest(logits)
            else:
                word = _sample(logits, uniforms[rows, position])
            if not self.drops_finished:
                word = word * going
                stepped = _where(going, stepped, state)
            words[:, position].index_copy_(0, rows, word)
            state, going = stepped, word > END
            if self.drops_finished and not going.all():
                _put(final, rows, state)
                live = going.nonzero()[:, 0]
                if not len(live):
                    return words, final
                rows, word, state = rows[live], word[live], state.rows(live)
                context = context.index_select(0, live)
        return words, state

    def _beam(self, prompt: Prompt, masks: Tensor) -> tuple[Tensor, LSTMState]:
        """Finished questions keep their slots, and all compete by mean log-probability a token."""
        games, most = len(prompt.word), len(masks)
        # A game has one slot at first, then as many as the beam is wide.
        parent = owner = torch.arange(games, device=prompt.word.device)
        words, word, state = prompt.word.new_zeros(games, most), prompt.word, prompt.state
        mean = torch.zeros(games, 1, device=word.device)
        going = torch.ones_like(mean, dtype=torch.bool)
        for position, mask in enumerate(masks):
            if self.drops_finished and not going.any():
                break
            slots, earlier, state = going.shape[1], state, state.rows(parent)
            count = min(self.decoding.width, slots * self.step.decoder.embed.num_embeddings)
            so_far = (mean * position).masked_fill(~going, -torch.inf)
            # Each game's choices: `count` longer questions, then the finished ones with padding.
            scores = F.pad(mean.masked_fill(going, -torch.inf), (count, 0), value=-torch.inf)
            source = F.pad(torch.arange(slots, device=word.device), (count, 0)).repeat(games, 1)
            following = torch.zeros_like(source)
            for group in (live_groups if self.drops_finished else whole_group)(going, parent):
                shared, rows = earlier.rows(group.parents), group.rows
                asking = group.parents // (len(earlier.cell) // games)
                context = prompt.context.index_select(0, asking)
                logits, stepped = self.step(context, shared, word[rows], group.lineage)
                logits[:, : END + 1].add_(mask[rows // slots])
                if not self.drops_finished:
                    stepped = _where(going.flatten(), stepped, shared)
                _put(state, rows, stepped)
                log_probs = logits.log_softmax(1, torch.float32)
                base = so_far[group.games]
                total, slot, extension = best_extensions(log_probs, group.place, base, count)
                scores[group.games, :count] = total / (position + 1)
                source[group.games, :count] = slot
                following[group.games, :count] = extension * total.isfinite()
            best, chosen = scores.topk(count)
            word = following.gather(1, chosen).flatten()
            parent = (source.gather(1, chosen) + owner[:, None] * slots).flatten()
            words = words[parent]
            words[:, position] = word

            # Drop what could not overtake a finished question even if every further word were sure.
            unfinished = word.view_as(best) > END
            to_beat = best.masked_fill(unfinished, -torch.inf).amax(1, keepdim=True)
            going = unfinished & (best * (position + 1) / most > to_beat)
            mean = best.masked_fill(unfinished & ~going, -torch.inf)
        winner = mean.argmax(1) + owner * mean.shape[1]
        return words[winner], state.rows(parent[winner])


def _where(rows: Tensor, state: LSTMState, otherwise: LSTMState) -> LSTMState:
    return LSTMState(*(a.where(rows[:, None], b) for a, b in zip(state, otherwise, strict=True)))


def _put(state: LSTMState, rows: Tensor, new: LSTMState) -> None:
    for part, new_part in zip(state, new, strict=True):
        part.index_copy_(0, rows, new_part)


def _likeliest(logits: Tensor) -> Tensor:
    if logits.is_cpu:  # NumPy's is vectorised, and PyTorch's is not.
        return torch.from_numpy(logits.float().numpy().argmax(1))
    return logits.argmax(1)


def _sample(logits: Tensor, uniforms: Tensor) -> Tensor:
    cumulative = logits.softmax(1, torch.float32).cumsum(1)
    return torch.searchsorted(cumulative, uniforms[:, None] * cumulative[:, -1:])[:, 0]
