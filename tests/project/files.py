"""Reading and writing the files that `hybrid init` works on."""

import json

from hybrid.setup import documents
from hybrid.setup.clients import known_clients


def place_of(project, name, index=0):
    return next(client for client in known_clients(project) if client.name == name).lists[index]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def servers_at(place):
    return documents.value_at(documents.parse(place.path, place.path.read_bytes()), place.keys)


def moved(project):
    return json.loads((project / ".hybrid" / "servers.json").read_bytes())["mcpServers"]


def tree(*folders):
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}
