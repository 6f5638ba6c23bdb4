"""The page in this process, with real runs whose change sets a test dictates."""

from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace

from hybrid import Changes, Executor, Registry, Source, Transaction
from hybrid.dispatch.questions import Supervision
from hybrid.history.inbox import Inbox
from hybrid.history.posting import post
from hybrid.workspace.asking import serve_page
from hybrid.workspace.options import SourceOptions
from hybrid.workspace.runs import RecordedRuns
from tests.world import WAIT


class Stage(Source, Transaction):
    """Its tool `change` makes the given changes, and `send` is irreversible."""

    def __init__(self, changes, verdicts=(), pictures=None):
        self._changes, self._verdicts, self._pictures = changes, verdicts, pictures or {}
        self._tools = Registry()
        self._tools.tool(self.change, effect="undoable")
        self._tools.tool(self.send)

    def change(self, prefab: str = "") -> None: ...

    def send(self, text: str) -> None: ...

    def begin(self): ...

    def commit(self): ...

    def rollback(self): ...

    def list_tools(self):
        return list(self._tools)

    def transactions(self, context):
        return [self]

    def changes(self):
        return self._changes

    def check_run(self, context):
        return self._verdicts

    def draw_changes(self, changes, later, context):
        return self._pictures


class Desk:
    def __init__(self, folder):
        self.runs = RecordedRuns(SourceOptions(folder, scripts=folder / "scripts"))
        self._inbox = Inbox(self.runs.store)
        self.server = serve_page(folder, self.runs, inbox=self._inbox)
        self.link = self.server.link
        self._threads, self._asked = ThreadPoolExecutor(4), []

    def run(self, title, changes=None, code="change()", supervision=None, **staged):
        registry = Registry()
        registry.add_source(Stage(changes or Changes(["Box"]), **staged))
        with Executor(registry, listeners=[self.runs.history], supervision=supervision) as executor:
            return executor.run(f"# {title}\n{code}" if title else code)

    def ask(self, *arguments, **options):
        """Returns once the run asks, with its `run`, `question`, `answer` and `result`."""
        script = SimpleNamespace(asked=Future())

        def asker(question):
            script.question, script.run = question, question.run
            script.answer = post(self._inbox, self.runs.redaction, question)
            script.asked.set_result(None)
            return script.answer

        supervision = Supervision(review=True, asker=asker)
        script.result = self._threads.submit(self.run, *arguments, supervision=supervision, **options)
        script.asked.result(3 * WAIT)
        self._asked.append(script)
        return script

    def close(self):
        for script in self._asked:
            script.run.abort("The test is over.")
        self._threads.shutdown()
        self.server.close()
        self.runs.store.close()
