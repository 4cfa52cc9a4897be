"""Fuzz the readers and the rules file with Hypothesis, starting from the fixtures.

By default the run is short and seeded. FUZZ_EXAMPLES=20000 makes it long and random. Keep each find as a unit test.
"""

import json
import os
import re
import tomllib
import unittest

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import FIXTURES, FORMATS, ROOT, GateTest, lines

EVERYTHING = ROOT / "tests/cases/everything"
SEEDS = [
    [*(FIXTURES / f"{role}.json" for role in ("suite", "baseline", "candidate")), None],
    *[
        [
            *(EVERYTHING / f"{role}.jsonl" for role in ("suite", "baseline", "candidate")),
            EVERYTHING / "rules.toml",
        ]
    ]
    * 6,
    *(
        [None, old, old.with_stem("candidate"), None]
        for old in sorted(FORMATS.glob("*/baseline.*"))
    ),
]
UNREAD = {
    "events",
    "events_data",
    "messages",
    "tokenUsage",
    "componentResults",
    "plan",
    "stats",
    "reductions",
}
ODD = [
    None,
    True,
    False,
    0,
    1,
    -1,
    2,
    0.5,
    1e308,
    -1e308,
    5e-324,
    10**400,
    float("nan"),
    float("inf"),
]
ODD += [
    "",
    " ",
    "*",
    "1",
    "10%",
    "\ud83d",
    "x" * 2000,
    [],
    [None],
    [[]],
    [1],
    ["a"],
    {},
    {"value": None},
    {"a": {}},
]
VALUES = st.sampled_from(ODD) | st.text(max_size=5)
SCRAPS = st.sampled_from(
    [b"", b'"', b"{", b"]", b"\n", b"<", b"&#0;", b"\\ud800", b"<error/>", b"\xff"]
) | st.binary(max_size=4)

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(
    max_examples=LONG or 400,
    derandomize=not LONG,
    deadline=None,
    database=None,
    suppress_health_check=HealthCheck,
)


def places(value):
    """Every (container, key) in a document, but for bulky parts that no reader looks at."""
    keys = (
        value.keys() - UNREAD
        if type(value) is dict
        else range(len(value))
        if type(value) is list
        else ()
    )
    for key in sorted(keys):
        yield value, key
        yield from places(value[key])


def toml(value):
    if type(value) is dict:
        return (
            "{"
            + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items())
            + "}"
        )
    if type(value) is list:
        return f"[{', '.join(map(toml, value))}]"
    return (
        repr(value)
        if type(value) is float
        else json.dumps(value or False if value is None else value, default=str)
    )


def with_other_values(draw, path):
    text = path.read_text("utf-8")
    if path.suffix == ".xml":
        found = draw(st.sampled_from(list(re.finditer(r'(?<==")[^"]*', text))))
        return (text[: found.start()] + str(draw(VALUES)) + text[found.end() :]).encode(
            errors="replace"
        )
    if path.suffix == ".jsonl":
        documents = [json.loads(line) for line in text.split("\n") if line]
    else:
        documents = [(tomllib if path.suffix == ".toml" else json).loads(text)]
    for _ in range(draw(st.integers(1, 2))):
        options = list(places(documents))
        container, key = options[draw(st.randoms()).randrange(len(options))]
        if type(container) is dict and draw(st.integers(0, 4)) == 0:
            del container[key]
        else:
            container[key] = json.loads(json.dumps(draw(VALUES)))
    if path.suffix == ".toml" and type(documents[0]) is dict:
        return "\n".join(f"{key} = {toml(value)}" for key, value in documents[0].items())
    return lines(*documents).encode(errors="backslashreplace")


def with_other_bytes(draw, path):
    data = path.read_bytes()
    start = draw(st.randoms()).randrange(len(data))
    return (
        data[:start] + draw(SCRAPS) + data[start + draw(st.sampled_from([0, 1, 2, 9, len(data)])) :]
    )


class Fuzz(GateTest):
    @fuzz
    @given(st.data())
    def test_any_input_gets_a_whole_report_or_a_named_cause(self, data):
        files = list(data.draw(st.sampled_from(SEEDS)))
        index = data.draw(st.sampled_from([index for index, path in enumerate(files) if path]))
        by_bytes = files[index].suffix == ".eval" or data.draw(st.integers(0, 4)) == 0
        files[index] = (with_other_bytes if by_bytes else with_other_values)(
            data.draw, files[index]
        )
        if index in (1, 2) and data.draw(
            st.booleans()
        ):  # the same change on both sides gets past the pairing
            files[1] = files[2] = files[index]
        outcome = self.gate(*files, "--lang", data.draw(st.sampled_from(["en", "zh"])))
        if outcome.code == 2:
            self.assertRefused(outcome)
            self.assertRegex(outcome.err, r"\A(error|错误): (?!eval-report )")
        else:
            self.assertVerdict(outcome, *outcome.broken)
            self.assertEqual(outcome.text("html")[-8:], "</html>\n")
        self.doCleanups()


if __name__ == "__main__":
    unittest.main()
