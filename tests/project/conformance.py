"""Runs the MCP conformance suite against `hybrid serve`. For Linux, with Node.js 22 or later.

    npm install --prefix DIR @modelcontextprotocol/conformance
    python -m tests.project.conformance DIR

The suite calls tools by fixed names, so this file is also the registry that is served, in the mode `json`.
The scenarios that are left out test what Hybrid does not offer: prompts, resources, completion, logging,
sampling, audio, resumed streams, and forms that a tool asks the user to fill in.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import PIL.Image

import hybrid

SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-error",
    "tools-call-with-progress",
    "json-schema-2020-12",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]

registry = hybrid.Registry()


@registry.tool(effect="read")
def test_simple_text() -> str:
    """Return text."""
    return "This is a simple text response for testing."


@registry.tool(effect="read")
def test_image_content() -> hybrid.Image:
    """Return a picture."""
    PIL.Image.new("RGB", (1, 1), "red").save(file := io.BytesIO(), "PNG")
    return hybrid.Image(file.getvalue())


@registry.tool(effect="read")
def test_error_handling() -> None:
    """Fail."""
    raise hybrid.ToolError("This tool always fails.")


@registry.tool(effect="read")
def test_tool_with_progress(context: hybrid.RunContext) -> None:
    """Take a while, and say how far it is."""
    for step in range(4):
        context.progress(f"Step {step}")
        time.sleep(1.2)


registry.add_schema(
    {
        "name": "json_schema_2020_12_tool",
        "description": "Take a schema with definitions.",
        "inputSchema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "$defs": {"address": {"type": "object", "properties": {"city": {"type": "string"}}}},
            "properties": {"name": {"type": "string"}, "address": {"$ref": "#/$defs/address"}},
            "additionalProperties": False,
        },
    },
    lambda arguments: None,
)


def failures(packages, home):
    env = {"HOME": home, "PATH": str(Path(shutil.which("node")).parent)}
    serve = [sys.executable, "-m", "hybrid", "serve", "--http", "0", "--mode", "json", "--tools", __file__]
    with subprocess.Popen(serve, cwd=home, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            for scenario in SCENARIOS:
                command = [
                    packages / "node_modules/.bin/conformance",
                    "server",
                    "--url",
                    url,
                    "--scenario",
                    scenario,
                ]
                run = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)
                print(f"| {scenario} | {re.findall(r'Passed: .*', run.stdout)[-1]} |")
                if run.returncode:
                    yield run.stdout
        finally:
            server.terminate()


if __name__ == "__main__":
    from tests.project.real_clients import enter_own_network

    if len(sys.argv) != 2:
        sys.exit(__doc__)
    enter_own_network()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("\n".join(failures(Path(sys.argv[1]).resolve(), scratch)) or 0)
