"""Tries `hybrid diff` on every scene, resource and settings file below a folder of Godot projects.

python -m tests.scenes.real_projects FOLDER
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from hybrid.history.differences import UnreadableError, compare_files, outline
from hybrid.sources.attach.godot.scenes.document import SUFFIXES, read

_ONE_LINE_VALUE = re.compile(r"^[\w/]+ ?= ?\w+\([-\d., e]+\)$", re.MULTILINE)


def faults(file, copy, rng):
    content = file.read_bytes()
    text = content.decode("utf-8-sig").replace("\r\n", "\n")

    def compared(variant):
        copy.write_bytes(variant.encode())
        return compare_files(str(file), str(copy))

    if read(content, file.name).to_bytes().rstrip() != content.rstrip():
        yield "is not written back as it was read"
    compare_files("/dev/null", str(file)).as_markdown(file.name, None)
    renumbered = re.sub(r'((?:Resource\(| id=)")', r"\1x", re.sub(r"unique_id=\d", "unique_id=", text))
    for name, variant in (("CRLF and a BOM", "\ufeff" + text.replace("\n", "\r\n")), ("new ids", renumbered)):
        if compared(variant).entries or outline(str(copy)) != outline(str(file)):
            yield f"differs from itself with {name}"
    if lines := list(_ONE_LINE_VALUE.finditer(text)):
        end = rng.choice(lines).end()
        try:
            compared(text[: end - 1] + text[end:])
            yield "was read though a bracket is missing"
        except UnreadableError as error:
            if f"line {text.count(chr(10), 0, end) + 1}:" not in str(error):
                yield f"has the wrong line: {error}"


def main(folder):
    files = sorted(file for file in Path(folder).rglob("*") if file.suffix in SUFFIXES and file.is_file())
    rng, found = random.Random(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        for file in files:
            try:
                problems = list(faults(file, Path(scratch, file.name), rng))
            except UnreadableError as error:
                problems = [str(error)]
            found += len(problems)
            for problem in problems:
                print(f"{file}: {problem}")
    projects = sum(file.name == "project.godot" for file in files)
    print(f"{len(files):,} files of {projects} projects, {found} faults")
    return int(bool(found) or not files)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
