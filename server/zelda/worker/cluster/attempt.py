"""One evaluation on a Dask worker, with all that happens sent back as events."""

import asyncio
from dataclasses import dataclass
from typing import Any

from distributed import Worker

from zelda.errors import explain
from zelda.records.evaluation import Evaluation
from zelda.records.events import LONGEST_TEXT, EventType
from zelda.records.transcript import Transcript
from zelda.worker.cluster.messages import Order, pack
from zelda.worker.cluster.site import site_for

_LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class _Reporter:
    order: Order
    worker: Worker

    def notify(self, type: EventType, text: str) -> None:
        self.send("event", type, text[:LONGEST_TEXT])

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        self.send("work", *pack(transcript, patch))

    def send(self, kind: str, *content: Any) -> None:
        message = {"key": self.order.key, "kind": kind, "content": content}
        self.worker.log_event(self.order.topic, message)


async def carry_out(order: Order, worker: Worker) -> None:
    reporter, site = _Reporter(order, worker), site_for(order.token, worker)
    record = order.evaluation().with_(worker=str(worker.name))
    reporter.send("taken", str(worker.name), site.id)
    work = asyncio.create_task(site.evaluate(record, order.work(), reporter))
    try:
        # Dask lets a cancelled task run on, and only marks it. A client's death does the same.
        while not work.done() and worker.state.tasks[order.key].state != "cancelled":
            await asyncio.wait([work], timeout=_LOOK_SECONDS)
    finally:
        work.cancel()
        await asyncio.wait([work])
        reporter.send("record", _ending(work, record).model_dump_json())


def _ending(work: asyncio.Task[Evaluation], record: Evaluation) -> Evaluation:
    try:
        return work.result()
    except asyncio.CancelledError:
        return record.with_(status="cancelled")
    except Exception as error:
        return record.failed_with(explain(error))
