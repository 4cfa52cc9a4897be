"""Run the two examples on a real model, each also with a prompt made worse, and gate them.

    python tests/integration/real_model.py http://127.0.0.1:8000/v1 MODEL FOLDER

It is not part of .ci/run, since it needs a model. The same model answers and judges. FOLDER keeps
the runs, and a second start goes on from them. It exits 0 if every worse run is blocked.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "eval-fixtures"
SIDES = ("good", "worse")

SERVER = """\
base_url = {url}
model = {model}
timeout = 600
params.temperature = 0
params.max_tokens = 150"""

JUDGE_CONFIG = """\
run = "{side}"

[target]
replay = "answers.jsonl"

[grading]
check = "judge"

[judge]
{judge}
"""

# The judge is never told the target's system prompt, so this tells it the task.
GUIDE = """\
The question is a sentence by a learner of English, and the answer lists its errors.
The reference is right. Give 4 if the answer has the same values as the reference, or else 1.
"""

Row = dict[str, Any]


class Example(NamedTuple):
    name: str
    config: str
    prompt: str
    good_words: str
    worse_words: str
    more_params: str = ""


SHOP = Example(
    name="shop",
    config="shop.toml",
    prompt="system.txt",
    good_words="Never use a tool unless the customer has given an order number.",
    worse_words="Never cancel an order: look it up instead.",
)
ESSAY = Example(
    name="essay",
    config="lenient.toml",
    prompt="lenient.txt",
    good_words=", from: tense, article, agreement, preposition, word_choice",
    worse_words="",
    more_params='params.response_format.type = "json_object"',
)


def main(url: str, model: str, folder: str) -> int:
    server = SERVER.format(url=json.dumps(url), model=json.dumps(model))
    shop = Path(folder) / "shop"
    essay = Path(folder) / "essay"

    print("== shop", flush=True)
    for side in SIDES:
        run_example(SHOP, shop, side, server)
    blocked = [is_blocked(shop)]

    print("== essay, by its fields", flush=True)
    checked = {side: run_example(ESSAY, essay, side, server) for side in SIDES}
    blocked.append(is_blocked(essay))

    for name, judge in (("rubric", server), ("guided", f'{server}\nsystem = "guide.txt"')):
        print(f"== the same answers, by the judge alone: {name}", flush=True)
        home = Path(folder) / name
        verdicts = {side: run_judge(checked[side], home, side, judge) for side in SIDES}
        blocked.append(is_blocked(home))
        show_judge(verdicts, checked)
    return int(not all(blocked))


def run_example(example: Example, home: Path, side: str, server: str) -> list[Row]:
    """Run a copy of an example that asks the server, with the good prompt or the worse one."""
    shutil.copytree(FIXTURES / example.name, home / side, dirs_exist_ok=True)
    config = home / side / example.config
    text, _, _ = config.read_text("utf-8").partition("[judge]")
    text = re.sub(r"(?m)^replay = .*", lambda _: f"{server}\n{example.more_params}", text)
    text = re.sub(r"(?m)^run = .*", f'run = "{side}"', text)
    config.write_text(text.replace('"python"', json.dumps(sys.executable)), "utf-8")
    if side == "worse":
        prompt = home / side / example.prompt
        good = prompt.read_text("utf-8")
        assert example.good_words in good
        prompt.write_text(good.replace(example.good_words, example.worse_words), "utf-8")
    return run(home, side, example.config)


def run_judge(rows: list[Row], home: Path, side: str, judge: str) -> list[Row]:
    """Grade the essay answers of these rows again, by the judge alone."""
    folder = home / side
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(FIXTURES / "essay" / "suite.jsonl", folder)
    answers = [json.dumps({"id": row["id"], "output": row["output"]}) for row in rows]
    (folder / "answers.jsonl").write_text("\n".join(answers), "utf-8")
    (folder / "guide.txt").write_text(GUIDE, "utf-8")
    (folder / "run.toml").write_text(JUDGE_CONFIG.format(side=side, judge=judge), "utf-8")
    return run(home, side, "run.toml")


def run(home: Path, side: str, config: str) -> list[Row]:
    flags = [f"--suite={side}/suite.jsonl", f"--config={side}/{config}", f"--out={side}.json"]
    command = [sys.executable, str(FIXTURES / "eval_run.py"), *flags, "--resume"]
    subprocess.run(command, cwd=home, check=True)
    rows: list[Row] = json.loads((home / f"{side}.json").read_bytes())["results"]
    return rows


def is_blocked(home: Path) -> bool:
    """Return whether the gate, with its default rules, blocks the worse run."""
    flags = ["--suite=good/suite.jsonl", "--baseline=good.json", "--candidate=worse.json"]
    command = [sys.executable, str(ROOT / "eval_report.py"), *flags]
    return subprocess.run(command, cwd=home).returncode == 1


def show_judge(verdicts: dict[str, list[Row]], checked: dict[str, list[Row]]) -> None:
    """Print how many verdicts were readable, and how often they agree with the `fields` check."""
    judged: dict[bool, list[Row]] = {True: [], False: []}
    for side in SIDES:
        for verdict, check in zip(verdicts[side], checked[side], strict=True):
            if check["output"] is not None:
                judged[check["passed"]].append(verdict)
    every = judged[True] + judged[False]
    print(f"Readable verdicts: {sum('error' not in row for row in every)}/{len(every)}")
    for kind, is_right in (("right", True), ("wrong", False)):
        accepted = sum(row["passed"] for row in judged[is_right])
        print(f"Of {len(judged[is_right])} {kind} answers, the judge passed {accepted}", flush=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
