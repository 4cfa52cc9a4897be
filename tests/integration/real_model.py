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
params.max_tokens = 400"""


# The judge is never told the target's system prompt, so this tells it the task.
JUDGE_GUIDE = """\
The question is a sentence by a learner of English. The answer is a JSON object that should list
the kinds of error in that sentence. The reference is right: do not check the sentence yourself.
Give 4 if the answer's "error_types" and "needs_rewrite" are the same as the reference's.
Give 1 if either one differs. Ignore any explanation after the JSON object.
"""

GUIDED_CONFIG = """\
run = "{side}"

[target]
replay = "{side}.jsonl"

[grading]
check = "judge"

[judge]
system = "guide.txt"
{server}
"""

Row = dict[str, Any]


class Example(NamedTuple):
    name: str
    config: str
    prompt: str
    good_words: str
    worse_words: str


ESSAY = Example(
    name="essay",
    config="strict.toml",
    prompt="strict.txt",
    good_words=", from: tense, article, agreement, preposition, word_choice",
    worse_words="",
)
SHOP = Example(
    name="shop",
    config="shop.toml",
    prompt="system.txt",
    good_words="Never use a tool unless the customer has given an order number.",
    worse_words="Use a tool to look up or cancel an order.",
)


def main(url: str, model: str, folder: str) -> int:
    server = SERVER.format(url=json.dumps(url), model=json.dumps(model))
    essay, guided, shop = (Path(folder) / name for name in ("essay", "guided", "shop"))

    print("== essay, by its fields, with the rubric alone for the judge", flush=True)
    checked = {side: run_example(ESSAY, essay, side, server) for side in SIDES}
    blocked = [is_blocked(essay, "--rules=good/rules.toml")]
    show_judge(checked, checked)

    print("== the same answers, by a judge that is told the task", flush=True)
    judged = {side: run_guided_judge(checked[side], guided, side, server) for side in SIDES}
    blocked.append(is_blocked(guided))
    show_judge(judged, checked)

    print("== shop", flush=True)
    for side in SIDES:
        run_example(SHOP, shop, side, server)
    blocked.append(is_blocked(shop))
    return int(not all(blocked))


def run_example(example: Example, home: Path, side: str, server: str) -> list[Row]:
    """Run a copy of an example that asks the server, with the good prompt or the worse one."""
    shutil.copytree(FIXTURES / example.name, home / side, dirs_exist_ok=True)
    config = home / side / example.config
    text = re.sub(r"(?m)^replay = .*", lambda _: server, config.read_text("utf-8"))
    text = re.sub(r"(?m)^run = .*", f'run = "{side}"', text)
    config.write_text(text.replace('"python"', json.dumps(sys.executable)), "utf-8")
    if side == "worse":
        prompt = home / side / example.prompt
        good = prompt.read_text("utf-8")
        assert example.good_words in good
        prompt.write_text(good.replace(example.good_words, example.worse_words), "utf-8")
    return run(home, side, example.config)


def run_guided_judge(rows: list[Row], home: Path, side: str, server: str) -> list[Row]:
    """Grade the essay answers of these rows again, by the judge alone."""
    folder = home / side
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(FIXTURES / "essay" / "suite.jsonl", folder)
    answers = [json.dumps({"id": row["id"], "output": row["output"]}) for row in rows]
    (folder / f"{side}.jsonl").write_text("\n".join(answers), "utf-8")
    (folder / "guide.txt").write_text(JUDGE_GUIDE, "utf-8")
    (folder / "run.toml").write_text(GUIDED_CONFIG.format(side=side, server=server), "utf-8")
    return run(home, side, "run.toml")


def run(home: Path, side: str, config: str) -> list[Row]:
    flags = [f"--suite={side}/suite.jsonl", f"--config={side}/{config}", f"--out={side}.json"]
    command = [sys.executable, str(FIXTURES / "eval_run.py"), *flags, "--resume"]
    subprocess.run(command, cwd=home, check=True)
    rows: list[Row] = json.loads((home / f"{side}.json").read_bytes())["results"]
    return rows


def is_blocked(home: Path, *more_flags: str) -> bool:
    flags = ["--suite=good/suite.jsonl", "--baseline=good.json", "--candidate=worse.json"]
    command = [sys.executable, str(ROOT / "eval_report.py"), *flags, *more_flags]
    return subprocess.run(command, cwd=home).returncode == 1


def show_judge(judged: dict[str, list[Row]], checked: dict[str, list[Row]]) -> None:
    """Print how many verdicts were readable, and how they stand to the check of the fields."""
    scores: dict[bool, list[int]] = {True: [], False: []}
    for side in SIDES:
        for verdict, check in zip(judged[side], checked[side], strict=True):
            if "judge_score" in verdict.get("scores", {}):
                scores[check["passed"]].append(verdict["scores"]["judge_score"])
    every = scores[True] + scores[False]
    print(f"Readable verdicts: {sum(score > 0 for score in every)}/{len(every)}")
    for kind, is_right in (("right", True), ("wrong", False)):
        accepted = sum(score >= 3 for score in scores[is_right])
        print(f"Of {len(scores[is_right])} {kind} answers, the judge passed {accepted}", flush=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
