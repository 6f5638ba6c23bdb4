"""Turns a run's question into what the page shows."""

import json
from concurrent.futures import Future

from hybrid.changes.changeset import Changes
from hybrid.dispatch.questions import Answer, Question
from hybrid.history import describing
from hybrid.history.inbox import Inbox
from hybrid.history.recorder import Recording
from hybrid.history.records import Details, Entry
from hybrid.history.redaction import Redaction


def post(inbox: Inbox, redaction: Redaction, question: Question) -> Future[Answer]:
    """Put a question where a page can find it, in the shape in which the page shows a run."""
    run, call, pending = question.run, question.call, question.pending
    recorded = next((kept.entry.id for kept in run.data.values() if isinstance(kept, Recording)), 0)
    calls = [call] if call else pending.calls if pending else []
    title = describing.title_of(redaction.of_text(run.code), describing.tools_of(calls))
    entry = Entry(id=recorded, language=run.language, client=run.client, title=title)
    body = vars(Details(code=run.code)) | {"call": call and call.to_dict() | {"name": call.target.name}}
    picture = None
    if pending:
        changes, picture = question.changes or Changes(), next(iter(question.pictures.values()), None)
        describing.count_changes(entry, changes)
        body |= describing.outcome_of(pending, changes) | {
            "calls": json.loads(describing.calls_json(calls)),
            "not_undone": [place for place, made in enumerate(calls) if made.lasts],
            "images": [],
        }
    encoded = redaction.of_json(json.dumps(entry.to_dict() | body).encode())
    return inbox.ask(encoded.decode(), picture.data if picture else None)
