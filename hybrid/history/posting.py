"""Turns a run's question into what the page shows."""

import json
from concurrent.futures import Future

from hybrid.changes.changeset import Changes
from hybrid.dispatch.questions import Answer, Question
from hybrid.dispatch.result import Failure, encodable
from hybrid.history import describing
from hybrid.history.inbox import Inbox
from hybrid.history.recorder import Recording
from hybrid.history.records import Details, Entry
from hybrid.history.redaction import Redaction


def post(inbox: Inbox, redaction: Redaction, question: Question) -> Future[Answer]:
    """Put a question where a page can find it, in the shape in which the page shows a run."""
    run, call, pending = question.run, question.call, question.pending
    changes, redaction = question.changes or Changes(), redaction.for_script(run.code)
    recorded = next((kept.entry.id for kept in run.data.values() if isinstance(kept, Recording)), 0)
    calls = [call] if call else pending.calls if pending else []
    title = describing.title_of(redaction.of_text(run.code), describing.deeds_of(calls, changes, redaction))
    entry = Entry(id=recorded, language=run.language, client=run.client, title=title)
    describing.count_changes(entry, changes)
    body = entry.to_dict() | vars(Details(code=run.code))
    images = []
    if pending:
        body |= describing.outcome_of(pending, changes) | {
            "calls": [describing.call_record(made) for made in calls],
            "not_undone": [place for place, made in enumerate(calls) if made.lasts],
        }
        images = [*pending.images, *describing.films_of(pending)]
    body |= {
        "ask": question.ask,
        "reason": question.reason,
        "call": call and call.to_dict() | {"name": call.target.name},
        "changes": describing.changes_data(changes),
        "drawn": list(question.pictures),
        "no_pictures": question.no_pictures,
    }

    def why() -> str:
        return encodable(redaction.of_text(run.stopped.message)) if isinstance(run.stopped, Failure) else ""

    encoded = redaction.of_json(json.dumps(body, default=str).encode())
    return inbox.ask(encoded.decode(), [*images, *question.pictures.values()], why)
