"""Learning curves for TensorBoard.

PyTorch's `SummaryWriter` writes from a thread of its own, which prints a traceback on a full disk.
"""

import io
import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from whichone.files import naming

LOGS = "logs"
_NAME = "events.out.tfevents.{}.whichone"


class Log:
    def __init__(self, run: Path, first_step: int) -> None:
        """TensorBoard then drops what a killed run logged from `first_step` on."""
        self._path = run / LOGS / _NAME.format(time.time_ns())
        self._path.parent.mkdir(exist_ok=True)
        self._append(first_step, file_version="brain.Event:2")
        self._append(first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, scalars: dict[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._append(step, summary=Summary(value=values))

    def _append(self, step: int, **content: object) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(
            Event(wall_time=time.time(), step=step, **content).SerializeToString()
        )
        with naming(self._path), self._path.open("ab") as file:
            file.write(record.getvalue())


def remove_logs(run: Path) -> None:
    """Only the files that `Log` wrote."""
    for path in (run / LOGS).glob(_NAME.format("*")):
        path.unlink()
