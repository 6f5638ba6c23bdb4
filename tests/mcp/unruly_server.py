"""An old-protocol stdio MCP server that misbehaves on request. It needs no library, so it starts at once.

Arguments: a file to which it appends each call and cancellation, and then any of the quirks below.
"""

import json
import os
import sys
import threading
import time

JOURNAL, *QUIRKS = sys.argv[1:]
ANYTHING = {"type": "object", "additionalProperties": True}
SETTINGS = {"type": "object", "properties": {"values": {"type": "object"}}}
PAGE = 4
GIVEN = {}
"""From the file of the quirk "with:FILE": a name, instructions, tools, their results, and resources."""
for quirk in QUIRKS:
    if quirk.startswith("with:"):
        with open(quirk.removeprefix("with:"), encoding="utf-8") as file:
            GIVEN = json.load(file)


def tool(name, schema=ANYTHING, **more):
    return {"name": name, "inputSchema": schema, **more}


def reader(name):
    return tool(name, annotations={"readOnlyHint": True})


TOOLS = [
    *map(tool, ["reply", "die", "stall", "grow", "refuse", "scene.save-as"]),
    *map(reader, ["peek", "die_once", "environment"]),
    tool("configure", SETTINGS),
    tool("count", outputSchema={"type": "object", "properties": {"result": {"type": "integer"}}}),
    *([{"name": "bare"}, tool("sloppy", {"required": None}, outputSchema={}), {}] * ("sloppy" in QUIRKS)),
    *(tool(quirk.removeprefix("also:")) for quirk in QUIRKS if quirk.startswith("also:")),
]
TOOLS = GIVEN.get("tools", TOOLS)
stalled, scene = [], []


def send(**message):
    if "floats" in QUIRKS and isinstance(message.get("id"), int):
        message["id"] = float(message["id"])
    line = json.dumps({"jsonrpc": "2.0", **message}).replace('"VERBATIM"', GIVEN.get("verbatim", ""))
    print(line + "\n", end="", flush=True)


def text(value):
    return {"content": [{"type": "text", "text": json.dumps(value)}]}


def record(line):
    with open(JOURNAL, "a", encoding="utf-8") as journal:
        journal.write(line + "\n")


def edit(id, name, arguments):
    """A scene with an undo, which goes on with a slow call while it answers others."""
    if seconds := arguments.pop("seconds", 0):
        return threading.Timer(seconds, edit, [id, name, arguments]).start()
    if name == "scene_add":
        scene.append(arguments["name"])
    if name == "scene_revert":
        del scene[arguments["to"] :]
    return send(id=id, result=text({"things": scene, "mark": len(scene)}))


def call(id, name, arguments, meta):
    record(name)
    while stalled:
        send(id=stalled.pop(), result=text("late"))
    with open(JOURNAL, encoding="utf-8") as journal:
        first_time = journal.read().split().count(name) == 1
    if name == "die" or (name == "die_once" and first_time):
        sys.exit("Segmentation fault in the renderer")
    if name == "raw":
        return print(arguments["line"].replace("ID", str(id)), flush=True)
    if name in GIVEN.get("results", {}):
        return send(id=id, result=GIVEN["results"][name])
    if name.startswith("scene_"):
        return edit(id, name, arguments)
    if name == "stall":
        stalled.append(id)
        return send(method="notifications/progress", params={**meta, "progress": 1, "message": "baking"})
    if name == "refuse":
        return send(id=id, error={"code": -32602, "message": "no such scene"})
    if name == "grow":
        TOOLS.append(tool("grown"))
        send(method="notifications/tools/list_changed")
    results = {
        "reply": arguments,
        "environment": text({**os.environ, "pid": os.getpid()}),
        "count": {"content": [], "structuredContent": {"result": 7}},
    }
    return send(id=id, result=results.get(name, text({"tool": name, "arguments": arguments})))


def resources(method, uri):
    if method != "resources/read":
        return {"result": {"resources": GIVEN["resources"], "resourceTemplates": GIVEN.get("templates", [])}}
    if uri not in GIVEN["contents"]:
        return {"error": {"code": -32002, "message": "Resource not found"}}
    return {"result": {"contents": [{"uri": uri, **GIVEN["contents"][uri]}]}}


def serve():
    for line in sys.stdin.buffer:
        request = json.loads(line)
        id, method, params = request.get("id"), request.get("method"), request.get("params") or {}
        if "mute" in QUIRKS:
            continue
        if method == "initialize":
            while os.path.exists(JOURNAL + ".held"):
                time.sleep(0.05)
            info = {"serverInfo": {"name": GIVEN.get("name", "unruly"), "version": "1"}}
            info["instructions"] = GIVEN.get("instructions", "Save often.")
            capabilities = {"tools": {"listChanged": True}} | (
                {"resources": {}} if "resources" in GIVEN else {}
            )
            send(id=id, result={"protocolVersion": "2025-06-18", "capabilities": capabilities, **info})
        elif method == "tools/list":
            start = int(params.get("cursor", 0))
            more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(TOOLS) else {}
            send(id=id, result={"tools": TOOLS[start : start + PAGE], **more})
        elif method == "tools/call":
            call(id, params["name"], params.get("arguments", {}), params.get("_meta", {}))
        elif method.startswith("resources/") and "resources" in GIVEN:
            send(id=id, **resources(method, params.get("uri")))
        elif method == "notifications/cancelled":
            record("cancelled")
        elif "brittle" in QUIRKS and id is not None:
            sys.exit(f"unknown method {method}")
        elif id is not None:
            send(id=id, error={"code": -32601, "message": "Method not found"})


if __name__ == "__main__":
    if os.path.exists(JOURNAL + ".broken"):
        sys.exit("Licence expired")
    if "chatty" in QUIRKS:
        print("Starting up...", flush=True)
    serve()
    if "stubborn" in QUIRKS:
        time.sleep(120)
