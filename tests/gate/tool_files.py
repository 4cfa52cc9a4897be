"""Small files in the other tools' formats, for what the real ones in formats/ do not hold."""

import io
import json
import zipfile

from support import FORMATS, GateTest, lines

ALLOW_NEW = "[cases]\nmax_new = 1"
DROP = "overall.max_drop"


class ToolTest(GateTest):
    def pair(self, old, new, rules=None, *flags):
        return self.gate(None, old, new, rules, *flags)

    def alone(self, content, *flags):
        """The report's cases, by ID, for a file compared with a copy of itself."""
        outcome = self.pair(content, content, None, *flags)
        self.assertEqual(outcome.err, "")
        return {case["id"]: case for case in outcome.report["cases"]}

    def result(self, content):
        """What the gate makes of the case a of a file."""
        return self.alone(content)["a"]["candidate"]

    def assertEdited(self, old, new):
        """Check that the gate refuses these runs because a case was edited."""
        self.assertRefused(self.pair(old, new), "edited")


def sample(folder, side="candidate", ending="json"):
    """A file that the real tool wrote, parsed."""
    text = (FORMATS / folder / f"{side}.{ending}").read_text("utf-8")
    if ending == "json":
        return json.loads(text)
    return [json.loads(line) for line in text.split("\n") if line]


def promptfoo_row(name, passed=True, *components, test=None, **fields):
    """One row. `test` is laid over its testCase, and the other keywords over the row."""
    return {
        "success": passed,
        "failureReason": 0 if passed else 1,
        "score": int(passed),
        "latencyMs": 900,
        "cost": 0.002,
        "provider": {"id": "model"},
        "prompt": {"label": "prompt"},
        "response": {"output": f"{name}: {passed}"},
        "testCase": {"description": name, "vars": {"q": f"{name}?"}} | (test or {}),
        "gradingResult": {"pass": passed, "componentResults": list(components)},
    } | fields


def promptfoo(*rows):
    """JSON Lines of these rows, each of which is its own test unless it has a testIdx."""
    return lines(*({"testIdx": index} | row for index, row in enumerate(rows)))


def inspect_log(*values, ids=None, inputs=None, **top):
    """A log whose samples a, b and so on have these values of the scorer s."""
    samples = [
        {"id": key, "epoch": 1, "input": question, "scores": {"s": {"value": value}}}
        for key, question, value in zip(
            ids or "abcdefgh", inputs or "ABCDEFGH", values, strict=False
        )
    ]
    return {"status": "success", "eval": {"task": "t"}, "samples": samples} | top


def archive(members, method=zipfile.ZIP_DEFLATED):
    """Return the bytes of a zip file whose members hold these JSON values."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as file:
        for name, value in members.items():
            file.writestr(name, json.dumps(value))
    return data.getvalue()


def packed(log):
    """Return the members of the .eval archive that holds an Inspect log."""
    return {
        "header.json": log | {"samples": None},
        **{f"samples/{row['id']}.json": row for row in log["samples"]},
    }


def lm_eval(*metrics, **fields):
    """A samples file whose documents a, b and so on have these metrics."""
    rows = [
        {"doc_id": index, "doc": {"question": name}, "metrics": list(values), **values, **fields}
        for index, (name, values) in enumerate(zip("abcdefgh", metrics, strict=False))
    ]
    return lines(*rows)


def deepeval_metric(score=1.0, **fields):
    """A metric with a threshold of 0.5. As in DeepEval's files, a field that is None is omitted."""
    success = score is not None and score >= 0.5
    metric = {"name": "Correct", "threshold": 0.5, "success": success, "score": score} | fields
    return {key: value for key, value in metric.items() if value is not None}


def deepeval_case(name, passed=True, **fields):
    metrics = [deepeval_metric(float(passed))]
    return {"name": name, "input": f"{name}?", "success": passed, "metricsData": metrics} | fields


def deepeval(*cases):
    return {"testCases": list(cases)}


def pydantic_case(name, passed=True, **fields):
    return {"name": name, "inputs": f"{name}?", "assertions": {"x": {"value": passed}}} | fields


def pydantic_evals(*cases, failures=()):
    return {"name": "task", "cases": list(cases), "failures": list(failures)}


def junit(*bodies, names="abcdefgh"):
    """A file whose tests a, b and so on hold these elements."""
    rows = "".join(
        f'<testcase name="{name}">{body}</testcase>'
        for name, body in zip(names, bodies, strict=False)
    )
    return f"<testsuites>{rows}</testsuites>"
