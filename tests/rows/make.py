"""Writes the files beside it with the real pandas and Ragas, from made-up cases and with no model.

    pip install pandas==3.1.2 ragas==0.4.3 "langchain-community<0.4.2" rapidfuzz
    RAGAS_DO_NOT_TRACK=true python tests/rows/make.py

In each pair three of four cases pass in the old run and two in the new: one improves, two regress.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

import pandas
import ragas
from ragas.metrics import NonLLMContextPrecisionWithReference, NonLLMStringSimilarity

HERE = Path(__file__).parent
CASES = {
    "When does the pool open?": "It opens at seven.",
    "Can I bring a guest?": "Yes, one guest a visit.",
    "How long is a lane booking?": "A booking lasts 45 minutes.",
    "Are towels provided?": "No, bring your own.",
}
WRONG_ANSWERS = {
    "old": {"Are towels provided?": "Ask at the café."},
    "new": {
        "Can I bring a guest?": 'No "guests",\nsorry.',
        "How long is a lane booking?": "About an hour.",
    },
}


def write_with_pandas(side, rows):
    frame = pandas.DataFrame(rows)
    frame["passed"] = frame["response"] == frame["reference"]
    frame["seconds"] = [0.5, 1.25, None, 2.0]
    if side == "new":  # so that to pair rows by their place would be wrong
        frame = frame[::-1].reset_index(drop=True)
    for orient in ("columns", "index", "records", "split", "table"):
        frame.to_json(HERE / f"pandas-{orient}.{side}.json", orient=orient)
    frame.to_json(HERE / f"pandas-lines.{side}.jsonl", orient="records", lines=True)
    frame.to_csv(HERE / f"pandas-no-index.{side}.csv", index=False)
    frame.to_csv(HERE / f"pandas-semicolons.{side}.csv", sep=";", decimal=",")
    frame.to_csv(HERE / f"pandas-default.{side}.csv")
    pandas.read_csv(HERE / f"pandas-default.{side}.csv").to_csv(HERE / f"pandas-resaved.{side}.csv")


def write_with_ragas(side, rows):
    samples = [
        row | {key: [row["reference"]] for key in ("retrieved_contexts", "reference_contexts")}
        for row in rows
    ]
    metrics = [NonLLMContextPrecisionWithReference(), NonLLMStringSimilarity()]
    result = ragas.evaluate(ragas.EvaluationDataset.from_list(samples), metrics)
    result.to_pandas().to_csv(HERE / f"ragas-evaluate.{side}.csv")

    @ragas.experiment()
    async def graded(row):
        return row | {"score": "pass" if row["response"] == row["reference"] else "fail"}

    with tempfile.TemporaryDirectory() as folder:
        dataset = ragas.Dataset(name="pool", backend="local/csv", root_dir=folder, data=rows)
        asyncio.run(graded.arun(dataset, name=side))
        shutil.copy(f"{folder}/experiments/{side}.csv", HERE / f"ragas-experiment.{side}.csv")


if __name__ == "__main__":
    for side, wrong in WRONG_ANSWERS.items():
        rows = [
            {"user_input": question, "reference": right, "response": wrong.get(question, right)}
            for question, right in CASES.items()
        ]
        write_with_pandas(side, rows)
        write_with_ragas(side, rows)
