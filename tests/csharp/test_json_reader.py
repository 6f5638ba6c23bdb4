"""The runtime's own JSON reader, beside Python's."""

import json
import random

from hybrid import Executor, Registry

SAMPLE = r'{"a": [1, -2.5e3, 12345678901234567890123, true, null],'
SAMPLE += r' "b\u00e9\n": {"c": "\ud83c\udfae \\ \""}, "": 0.1}'
PIECES = r'" \ \u \u12 { } [ ] , : - + . e 0 00 tru nul 1e999 é'
ODD = ["", *PIECES.split(), " ", "\t", "[" * 3000]
READS_EACH = """
return Args["texts"].Select(text => {
    try { return new object[] { JsonSerializer.Deserialize<Json>((string)text) }; }
    catch (FormatException) { return null; }
}).ToList();
"""


def test_what_is_json_reads_as_in_python_and_the_rest_does_no_harm():
    chance, texts = random.Random(1), [SAMPLE[:end] for end in range(len(SAMPLE) + 1)]
    for _ in range(2000):
        at = chance.randrange(len(SAMPLE))
        texts.append(SAMPLE[:at] + chance.choice(ODD) + SAMPLE[at + chance.randint(0, 2) :])
    with Executor(Registry()) as executor:
        result = executor.run(READS_EACH, "csharp", args={"texts": texts})
    assert result.ok, result.text
    compared = 0
    for text, read in zip(texts, result.value, strict=True):
        try:
            expected = json.loads(text)
            json.dumps(expected, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            continue
        assert read == [expected], text
        compared += 1
    assert compared > 200 and result.value[: len(SAMPLE)] == [None] * len(SAMPLE)
