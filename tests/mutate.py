"""Mutate the code that pairs, counts and decides, and list the mutants that the tests let live. Takes minutes.

python tests/mutate.py [FUNCTION...]
"""

import ast
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
SOURCE = (TESTS.parent / "eval_report.py").read_text("utf-8")
LINES = SOURCE.split("\n")
FIRST, LAST = (LINES.index(banner) for banner in ("# === 6. Pairing ===", "# === 10. Markup ==="))
ELSEWHERE = {
    "Case",
    "outcome_of",
    "Pair",
    "Tally",
    "Score",
    "checked_scores",
    "grade",
    "junit_result",
    "main",
}
SUITES = [
    "test_rules",
    "test_pairing",
    "test_formats",
    "test_reports.Gold",
    "test_reading",
    "test_statistics",
]
SWAPS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
NAMES = {
    "any": "all",
    "all": "any",
    "min": "max",
    "max": "min",
    "baseline": "candidate",
    "candidate": "baseline",
}
NAMES |= {
    "before": "after",
    "after": "before",
    "paired": "cases",
    "judged": "pairs",
    "counted": "pairs",
}


def replacements(node):
    """Nodes that could stand in this one's place."""
    if isinstance(node, ast.Compare):
        for index, op in enumerate(node.ops):
            for other in SWAPS[type(op)]:
                yield ast.Compare(
                    node.left,
                    [*node.ops[:index], other(), *node.ops[index + 1 :]],
                    node.comparators,
                )
    elif isinstance(node, ast.BinOp):
        yield from (
            ast.BinOp(node.left, other(), node.right) for other in SWAPS.get(type(node.op), ())
        )
    elif isinstance(node, ast.BoolOp):
        yield ast.BoolOp(SWAPS[type(node.op)][0](), node.values)
        yield from node.values
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.Constant) and type(node.value) in (int, bool):
        yield ast.Constant(not node.value if type(node.value) is bool else node.value + 1)
    elif isinstance(node, ast.Name) and node.id in NAMES and isinstance(node.ctx, ast.Load):
        yield ast.Name(NAMES[node.id])
    elif isinstance(node, ast.Attribute) and node.attr in NAMES and isinstance(node.ctx, ast.Load):
        yield ast.Attribute(node.value, NAMES[node.attr])
    elif isinstance(node, ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield ast.Constant(None)


def mutants(only):
    for top in ast.parse(SOURCE).body:
        name = getattr(top, "name", None)
        if name in only if only else FIRST < top.lineno < LAST or name in ELSEWHERE:
            yield from (
                (name, node, ast.unparse(new))
                for node in ast.walk(top)
                for new in replacements(node)
            )


def survives(mutant):
    name, node, new = mutant
    head = LINES[node.lineno - 1].encode()[: node.col_offset].decode()
    tail = LINES[node.end_lineno - 1].encode()[node.end_col_offset :].decode()
    source = "\n".join(
        [*LINES[: node.lineno - 1], f"{head}({new}){tail}", *LINES[node.end_lineno :]]
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "eval_report.py").write_text(source, "utf-8")
        command, env = (
            [sys.executable, "-B", "-m", "unittest", "-f", *SUITES],
            os.environ | {"GATE_UNDER_TEST": folder},
        )
        try:
            alive = (
                subprocess.run(
                    command, cwd=TESTS, env=env, capture_output=True, timeout=90
                ).returncode
                == 0
            )
        except subprocess.TimeoutExpired:
            return False
    if alive:
        print(f"{node.lineno} {name}: {ast.unparse(node)[:90]}  =>  {new[:90]}", flush=True)
    return alive


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(survives, mutants(sys.argv[1:])))
    print(f"{sum(results)} of {len(results)} mutants survived")
