"""Makes a given call directly, or by writing it as a script."""

import json
import math

from hybrid import ToolError


class Direct:
    isolation = "inprocess"

    def call(self, executor, name, arguments):
        return executor.call(name, arguments)

    def call_all(self, executor, calls):
        for name, arguments in calls:
            executor.call(name, arguments)


class Scripted:
    def __init__(self, isolation="inprocess"):
        self.isolation = isolation

    def call(self, executor, name, arguments):
        return self._run(executor, self.returning.format(self._expression(executor, name, arguments)))

    def call_all(self, executor, calls):
        self._run(executor, "".join(f"{self._expression(executor, *call)};\n" for call in calls))

    def _expression(self, executor, name, arguments):
        catalog = executor.registry.catalog()
        function = getattr(catalog, f"{self.language}_names")[name]
        parameters = getattr(catalog.tools[name], f"{self.language}_parameters")
        written = (f"{parameters[key]}{self.naming}{self.literal(value)}" for key, value in arguments.items())
        return f"{function}({', '.join(written)})"

    def _run(self, executor, code):
        result = executor.run(code, self.language)
        if result.error:
            error = ToolError(
                f"{result.error.message}\n{code[:500]}"
                if result.error.kind == "syntax"
                else result.error.message
            )
            error.kind = result.error.kind
            raise error
        return result.value


class Python(Scripted):
    language, naming, returning = "python", "=", "nan, inf = float('nan'), float('inf')\n{}"
    literal = staticmethod(repr)


class CSharp(Scripted):
    language, naming, returning = "csharp", ": ", "return {};"

    def literal(self, value):
        if isinstance(value, dict):
            entries = (f"[{json.dumps(key)}] = {self.literal(item)}" for key, item in value.items())
            return f"new Dictionary<string, object> {{ {', '.join(entries)} }}"
        if isinstance(value, list):
            return f"new object[] {{ {', '.join(map(self.literal, value))} }}"
        if isinstance(value, float) and not math.isfinite(value):
            return "double.NaN" if math.isnan(value) else "double.PositiveInfinity"
        return json.dumps(value)


CALLERS = {"direct": Direct(), "inprocess": Python(), "worker": Python("process"), "csharp": CSharp()}
