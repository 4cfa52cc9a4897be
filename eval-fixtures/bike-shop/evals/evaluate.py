"""The evaluation of docs/getting-started.md. It writes a row for each case to $EVAL_OUT."""

import csv
import os
import random
from pathlib import Path


def answer(question: str) -> str:
    """A made-up model: it picks one answer from the prompt's last line on the subject."""
    for line in reversed(Path("app/prompt.txt").read_text("utf-8").splitlines()):
        subject, _, answers = line.partition(": ")
        if answers and subject in question:
            return random.choice(answers.split(" | "))
    return "I am not sure."


with open("evals/cases.csv", encoding="utf-8") as file:
    cases = list(csv.DictReader(file))

if suspects := os.environ.get("EVAL_SUSPECTS"):  # optional: it makes a rerun cheaper
    ids = Path(suspects).read_text("utf-8").splitlines()
    cases = [case for case in cases if case["id"] in ids]

for case in cases:
    case["answer"] = answer(case["question"])
    case["passed"] = case["expected"] in case["answer"]

with open(os.environ["EVAL_OUT"], "w", encoding="utf-8", newline="") as file:
    rows = csv.DictWriter(file, cases[0])
    rows.writeheader()
    rows.writerows(cases)
