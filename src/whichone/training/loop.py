"""The training loop, for one process or many.

A step's batch and random numbers follow from the seed and the step's number alone. So a resumed
run repeats an unbroken one exactly, with no generator's state to save.
"""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import torch
from accelerate.utils import reduce
from torch import Tensor

from whichone import hardware
from whichone.data.regions import RegionStore
from whichone.errors import InputError
from whichone.game import Game
from whichone.progress import notice, track
from whichone.training.checkpoint import CurvePoint, Progress, load_checkpoint, save_checkpoint
from whichone.training.logs import Log
from whichone.training.objective import Objective
from whichone.training.optimizers import Boosts, divide_gradients, make_optimizer, set_learning_rate
from whichone.training.settings import Settings

_SORTED_TOGETHER = 16  # Batches. More would save more padding, but make each batch more one-sided.
_VALIDATION_BATCH = 256
_SECONDS_BETWEEN_CHECKPOINTS = 120


def total_steps(settings: Settings, examples: int) -> int:
    by_epochs = math.ceil(settings.epochs * math.ceil(examples / settings.batch))
    return settings.steps or max(by_epochs, settings.min_steps)


class Trainer:
    def __init__(
        self, objective: Objective, settings: Settings, boosts: Boosts | None = None
    ) -> None:
        self.objective, self.settings = objective, settings
        self.processes = hardware.processes()
        objective.module.to(self.processes.device)
        self.optimizer = make_optimizer(objective.module, settings, boosts or {})
        self.steps = total_steps(settings, len(objective.train))
        self._parameters = list(objective.module.parameters())

    def _precision(self) -> torch.autocast:
        device, width = self.processes.device, self.objective.model.config.width
        if self.settings.precision == "auto":
            return hardware.precision(device, hardware.prefers_bfloat16(device, width))
        return hardware.precision(device, self.settings.precision == "bfloat16")

    def _own_share(self, games: Sequence[Game]) -> Sequence[Game]:
        return games[self.processes.process_index :: self.processes.num_processes]

    def batches(self, start: int) -> Iterator[list[Game]]:
        """Batches without end, from step `start` on."""
        size = self.settings.batch
        epoch, skip = divmod(start, math.ceil(len(self.objective.train) / size))
        while True:
            random, games = Random(f"{self.settings.seed} {epoch}"), list(self.objective.train)
            random.shuffle(games)
            batches = []
            for first in range(0, len(games), size * _SORTED_TOGETHER):
                pool = sorted(
                    games[first : first + size * _SORTED_TOGETHER], key=self.objective.size
                )
                batches += [pool[at : at + size] for at in range(0, len(pool), size)]
            random.shuffle(batches)
            yield from batches[skip:]
            epoch, skip = epoch + 1, 0

    def step(self, batch: Sequence[Game], step: int) -> tuple[float, float, float]:
        """Learn from one global batch. Gives its summed loss, count and number correct."""
        self.optimizer.zero_grad()
        sums = torch.zeros(3, device=self.processes.device)
        if games := self._own_share(batch):
            with self._precision():
                loss = self.objective.loss(games, step)
            loss.total.backward()
            sums[0], sums[1], sums[2] = loss.total.detach(), loss.examples, loss.correct
        total, count, correct = self._add_up(sums).tolist()

        grads = [p.grad for p in self._parameters if p.grad is not None]
        norm = float(torch.nn.utils.get_total_norm(grads, foreach=True)) / count
        if not math.isfinite(total + norm):
            raise FloatingPointError
        divide_gradients(self.optimizer, count * max(1, (norm + 1e-6) / self.settings.clip))
        set_learning_rate(self.optimizer, self.settings, (step + 0.5) / self.steps)
        self.optimizer.step()
        return total, count, correct

    def _add_up(self, sums: Tensor) -> Tensor:
        """Sum the gradients and `sums` over all processes, in one message."""
        if self.processes.num_processes == 1:
            return sums
        own = [torch.zeros_like(p) if p.grad is None else p.grad for p in self._parameters]
        joined = reduce(torch.cat([sums, *(grad.flatten() for grad in own)]), "sum")
        sums, *parts = joined.split([len(sums), *(p.numel() for p in self._parameters)])
        for parameter, part in zip(self._parameters, parts, strict=True):
            parameter.grad = part.view_as(parameter)
        return sums

    @torch.no_grad()
    def validate(self) -> tuple[float, float]:
        """The mean loss, and the accuracy in percent."""
        games = list(self.objective.valid)
        Random(0).shuffle(games)
        games = sorted(
            self._own_share(games[: self.settings.validation_games]), key=self.objective.size
        )
        sums = torch.zeros(3, device=self.processes.device)
        self.objective.module.eval()
        for first in range(0, len(games), _VALIDATION_BATCH):
            with self._precision():
                loss = self.objective.validate(games[first : first + _VALIDATION_BATCH])
            sums += sums.new_tensor([float(part) for part in loss])
        self.objective.module.train()
        total, count, correct = reduce(sums, "sum").tolist()
        return total / count, 100 * correct / count

    @torch.random.fork_rng(devices=[])
    def fit(
        self, folder: Path, run: str, store: RegionStore | None
    ) -> tuple[dict[str, Tensor], Progress]:
        """Train to the end from the folder's checkpoint. Gives the model's best weights.

        `run` goes into each checkpoint. Each step reads the next batch's features from `store`.
        """
        module, writes = self.objective.module, self.processes.is_main_process
        best, at = load_checkpoint(folder, module, self.optimizer)
        if at.step and writes:
            notice(f"{folder}: resuming at step {at.step:,} of {self.steps:,}")
        log = Log(folder, at.step + 1) if writes else None
        between_checks = math.ceil(self.steps / self.settings.checks)
        saved_at = time.monotonic()
        steps = range(at.step, self.steps)
        shown = track(steps, f"Training {folder.name}") if writes else steps
        for step, (batch, coming) in zip(shown, pairwise(self.batches(at.step)), strict=False):
            if store is not None:
                store.prefetch(self._own_share(coming))
            # For a part of the user's own that draws random numbers, such as dropout.
            torch.default_generator.manual_seed(hash((self.settings.seed, step)))
            try:
                total, count, correct = self.step(batch, step)
            except FloatingPointError:
                raise InputError(
                    f"{folder}: the loss is not finite at step {step + 1:,}, so the run stops. Its "
                    "last good checkpoint is kept. Try a lower training.learning_rate."
                ) from None
            at.step, at.recent = step + 1, [at.recent[0] + total, at.recent[1] + count]
            if log and at.step % 10 == 0:
                log.add(at.step, {"train/loss": total / count, "train/right": correct / count})
            checking = at.step % between_checks == 0 or at.step == self.steps
            if checking and self._record_validation(at, folder, log):
                weights = self.objective.model.state_dict()
                best = {name: tensor.cpu().clone() for name, tensor in weights.items()}
            waited = time.monotonic() - saved_at
            if writes and (checking or waited > _SECONDS_BETWEEN_CHECKPOINTS):
                at.seconds, saved_at = at.seconds + waited, time.monotonic()
                save_checkpoint(folder, run, module, self.optimizer, best, at)
        return best, at

    def _record_validation(self, at: Progress, folder: Path, log: Log | None) -> bool:
        """Validate, and say whether these are the best weights yet."""
        point = CurvePoint(at.step, at.recent[0] / at.recent[1], *self.validate())
        if not math.isfinite(point.valid_loss):
            raise InputError(
                f"{folder}: the validation loss is not finite at step {at.step:,}, so the run "
                "stops. Its last good checkpoint is kept. Try a lower training.learning_rate."
            )
        at.curve, at.recent = [*at.curve, point], [0.0, 0.0]
        if log:
            log.add(
                at.step, {"valid/loss": point.valid_loss, "valid/accuracy": point.valid_accuracy}
            )
            notice(
                f"{folder}: step {at.step:,} of {self.steps:,}, validation loss "
                f"{point.valid_loss:.4f}, {point.valid_accuracy:.1f}% right"
            )
        return point.valid_loss <= min(earlier.valid_loss for earlier in at.curve)
