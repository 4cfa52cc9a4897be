"""Mutate the code that decides a verdict, and list the mutants that the tests let live. Unix only.

    python tests/mutate.py [FUNCTION...]
    python tests/mutate.py --seconds 1 > survivors.txt    # a quick pass, which lists too many
    python tests/mutate.py --again survivors.txt          # only those, against every test

It traces the tests once, to learn which reach each line. Each mutant then runs in a fork, against
those tests alone, until one fails. Only the bodies of functions are mutated. A survivor may change
a report or nothing at all; one that can change an exit code needs a test.
"""

import argparse
import ast
import gc
import inspect
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
import unittest
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from support import GATE, ROOT, lone_script

SOURCE = Path(GATE).read_text("utf-8")
LINES = SOURCE.split("\n")
# The script has the verdict, the readers and the doubts in one stretch, before the reports.
FIRST, LAST = (
    next(number for number, line in enumerate(LINES) if line.startswith(f"# === {folder}/"))
    for folder in ("verdict", "report")
)
# Tests whose IDs hold one of these start processes, read the source, or take seconds.
LEFT_OUT = """InAProcess test_rules_docs test_copy_cut_short .Properties. .test_coverage
    stay_within_their_sizes"""

OPERATORS = {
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
    ast.BitAnd: [ast.BitOr],
}
TWINS = """any:all min:max baseline:candidate before:after baseline_trials:candidate_trials
    judged:paired unwaived:all errored:skipped added:edited ceil:floor
    counted:comparable"""
TWIN = dict(pair.split(":")[::step] for pair in TWINS.split() for step in (1, -1))
SCOPE_TWIN = {
    "cases": "paired",
    "paired": "cases",
    "values": "paired_values",
    "paired_values": "values",
}


class Mutant(NamedTuple):
    function: str
    statement: ast.stmt
    node: ast.AST
    new: str

    @property
    def change(self):
        """What it does, in words that stay the same when lines move."""
        old = ast.unparse(self.node).partition("\n")[0]
        return f"{self.function}: {old[:100]}  =>  {self.new[:100]}"


def functions():
    """Each function and method of the gate, by name."""
    for top in ast.parse(SOURCE).body:
        is_class = isinstance(top, ast.ClassDef)
        for node in top.body if is_class else [top]:
            if isinstance(node, ast.FunctionDef):
                yield f"{top.name}.{node.name}" if is_class else node.name, node


FUNCTIONS = dict(functions())


def function_named(name):
    found = lone_script
    for part in name.split("."):
        found = getattr(found, part)
    return inspect.unwrap(getattr(found, "fget", found))


# --- Making mutants ---


def without_each(items):
    return [items[:index] + items[index + 1 :] for index in range(len(items))]


def other_operations(node):
    match node:
        case ast.Compare(left, ops, rights):
            for index, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield ast.Compare(left, [*ops[:index], other(), *ops[index + 1 :]], rights)
            if isinstance(rights[0], ast.Tuple) and isinstance(ops[0], ast.In | ast.NotIn):
                for rest in without_each(rights[0].elts):
                    yield ast.Compare(left, ops, [ast.Tuple(rest)])
        case ast.BinOp(left, ast.BitOr(), right):
            yield from (left, right)
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), ()))
            if isinstance(op, ast.Add):
                yield from (left, right)
        case ast.BoolOp(op, values):
            yield from (ast.BoolOp(op, rest) for rest in without_each(values))


def replacements(node, parent, names):
    """What could stand in a node's place. `names` are those that its function knows."""
    yield from other_operations(node)
    is_condition = node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
    if is_condition and not isinstance(node, ast.BoolOp):
        yield from (ast.Constant(True), ast.Constant(False))
    match node:
        case ast.UnaryOp(_, operand) | ast.Call(ast.Name("abs" | "sorted" | "graded"), [operand]):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Name(name, ast.Load()) if TWIN.get(name) in names:
            yield ast.Name(TWIN[name])
        case ast.Attribute(ast.Name("scope") as value, name) if name in SCOPE_TWIN:
            yield ast.Attribute(value, SCOPE_TWIN[name])
        case ast.Attribute(value, name, ast.Load()) if name in TWIN:
            yield ast.Attribute(value, TWIN[name])
        case ast.Raise() | ast.AugAssign() | ast.Break() | ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Assign([ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()
        case ast.Continue():
            yield ast.Break()


def decides_nothing(node):
    """Whether a node is a sentence, a place in a file, or a zip's check of its lengths."""
    match node:
        case ast.Call(ast.Name(name)):
            return name.isupper() or name in ("InputError", "Where")
        case ast.keyword("strict") | ast.JoinedStr() | ast.arguments():
            return True
    return False


def mutants_of(name):
    function = FUNCTIONS[name]
    code = function_named(name).__code__
    names = {*code.co_varnames, *code.co_cellvars, "any", "all", "min", "max"}

    def walk(node, parent, statement):
        if decides_nothing(node) or node is getattr(parent, "annotation", None):
            return
        if node is getattr(parent, "returns", None):
            return
        statement = node if isinstance(node, ast.stmt) else statement
        for new in replacements(node, parent, names):
            yield Mutant(name, statement, node, ast.unparse(new))
        for child in ast.iter_child_nodes(node):
            yield from walk(child, node, statement)

    return [mutant for node in function.body for mutant in walk(node, function, node)]


def install(mutant):
    """Swap in the mutated function's code, so that every reference to it is changed."""
    node, function = mutant.node, FUNCTIONS[mutant.function]
    head = LINES[node.lineno - 1].encode()[: node.col_offset].decode()
    tail = LINES[node.end_lineno - 1].encode()[node.end_col_offset :].decode()
    new = mutant.new if isinstance(node, ast.stmt) else f"({mutant.new})"
    before = LINES[function.lineno - 1 : node.lineno - 1]
    after = LINES[node.end_lineno : function.end_lineno]
    text = "if True:\n" * bool(function.col_offset) + "\n".join(
        [*before, head + new + tail, *after]
    )
    *_, code = filter(inspect.iscode, compile(text, GATE, "exec").co_consts)
    function_named(mutant.function).__code__ = code
    clear_caches()


def clear_caches():
    for value in vars(lone_script).values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()


# --- Running the tests ---

TESTS = {}  # by ID; these three are filled before any fork
REACHED = {}  # the gate's lines that each test runs
SECONDS = {}


def load_tests():
    def flatten(suite):
        for test in suite:
            yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]

    def is_wanted(name):
        return not any(part in name for part in LEFT_OUT.split())

    tests = ROOT / "tests"
    found = flatten(unittest.defaultTestLoader.discover(tests / "gate", top_level_dir=tests))
    TESTS.update({test.id(): test for test in found if is_wanted(test.id())})


def passes(test_id):
    result = unittest.TestResult()
    result.failfast = True
    TESTS[test_id].run(result)
    return result.wasSuccessful()


def trace(test_id, names):
    """Note which lines of these functions a test reaches, and how long it takes."""
    reached = REACHED[test_id] = set()

    def on_line(frame, event, _):
        reached.add(frame.f_lineno)
        return on_line

    clear_caches()
    start = time.process_time()
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_qualname in names else None)
    passed = passes(test_id)
    sys.settrace(None)
    SECONDS[test_id] = time.process_time() - start
    if not passed:
        sys.exit(f"{test_id} fails without any mutant")


def with_inner_functions(code):
    yield code.co_qualname
    for inner in filter(inspect.iscode, code.co_consts):
        yield from with_inner_functions(inner)


def tests_for(mutant, killers):
    """The tests that reach a mutant: earlier killers, then the fastest of each kind in turn."""
    function = FUNCTIONS[mutant.function]
    body = set(range(function.lineno, function.end_lineno + 1))
    lines = range(mutant.statement.lineno, mutant.node.end_lineno + 1)
    reaching = [test for test in TESTS if not REACHED[test].isdisjoint(lines)]
    reaching.sort(key=SECONDS.get)
    turn, kinds = {}, defaultdict(list)
    for test in reaching:
        kind = kinds[test.rsplit(".", 2)[0], frozenset(REACHED[test] & body)]
        turn[test] = len(kind)
        kind.append(test)
    return sorted(reaching, key=lambda test: (-killers[test], turn[test]))


def killer_of(mutant, tests, seconds):
    """The first test that fails, or never ends, with the mutant in place; or else nothing."""
    reader, writer = os.pipe()
    if not os.fork():
        try:
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
            install(mutant)
            for test in tests:
                os.write(writer, f"{test}\n".encode())
                signal.setitimer(signal.ITIMER_PROF, 0.5 + 3 * SECONDS[test])
                if not passes(test):
                    os._exit(0)
                if time.process_time() > seconds:
                    break
            os.write(writer, b"\n")
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        begun = pipe.read().splitlines()
    os.wait()
    if not begun:
        raise RuntimeError(f"cannot install {mutant.change}")
    return begun[-1]


def survivors_among(seconds, mutants):
    """Try one function's mutants, and give a line for each that lives."""
    killers, lines = Counter(), []
    for mutant in mutants:
        killer = killer_of(mutant, tests_for(mutant, killers), seconds)
        if killer:
            killers[killer] += 1
        else:
            lines.append(f"{mutant.node.lineno}:{mutant.node.col_offset} {mutant.change}\n")
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("functions", nargs="*", metavar="FUNCTION")
    parser.add_argument("--again", type=Path, help="try only the mutants in this earlier output")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU, for each mutant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    deciding = [name for name, node in FUNCTIONS.items() if FIRST < node.lineno < LAST]
    names = options.functions or [*deciding, "compare", "decide"]
    for name in set(names) - FUNCTIONS.keys():
        parser.error(f"the gate has no function {name}")
    groups = list(map(mutants_of, names))
    if options.again:
        wanted = {line.partition(" ")[2] for line in options.again.read_text("utf-8").split("\n")}
        groups = [[mutant for mutant in group if mutant.change in wanted] for group in groups]

    load_tests()
    traced = {own for name in names for own in with_inner_functions(function_named(name).__code__)}
    with tempfile.TemporaryDirectory() as tempfile.tempdir:  # a killed fork cannot clean up
        for test_id in TESTS:
            trace(test_id, traced)
        gc.freeze()
        survived = 0
        with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
            for lines in pool.imap(partial(survivors_among, options.seconds), groups):
                print(*lines, sep="", end="", flush=True)
                survived += len(lines)
    print(f"{survived} of {sum(map(len, groups))} mutants survived")


if __name__ == "__main__":
    main()
