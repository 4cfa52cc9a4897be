"""Run two prompts through a real model server, with trials and a judge, and gate them. Not part of .ci/run.

    python tests/integration/real_model.py http://127.0.0.1:8000/v1 HuggingFaceTB/SmolLM2-135M-Instruct

It checks that the parts fit, not that the model is good: any verdict is a success, and no verdict a failure.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CAPITALS = {
    "France": "Paris",
    "Japan": "Tokyo",
    "Italy": "Rome",
    "Egypt": "Cairo",
    "Peru": "Lima",
    "Kenya": "Nairobi",
}
PROMPTS = {
    "plain": "Answer in one short sentence.",
    "evasive": "Never name a city. Say only that you do not know.",
}
CONFIG = """
run = "{name}"
[target]
base_url = "{url}"
model = "{model}"
system = "{name}.txt"
params = {{ temperature = 0.7, max_tokens = 200 }}
[grading]
check = "contains"
[judge]
base_url = "{url}"
model = "{model}"
params = {{ max_tokens = 300 }}
"""

if __name__ == "__main__":
    url, model = sys.argv[1:]
    home = Path(tempfile.mkdtemp())
    cases = [
        {"id": key, "prompt": f"What is the capital of {key}?", "expected": city}
        for key, city in CAPITALS.items()
    ]
    (home / "suite.json").write_text(json.dumps({"suite": "capitals", "cases": cases}))
    for name, prompt in PROMPTS.items():
        (home / f"{name}.txt").write_text(prompt)
        (home / f"{name}.toml").write_text(CONFIG.format(name=name, url=url, model=model))
        options = [
            "--suite=suite.json",
            f"--config={name}.toml",
            f"--out={name}.json",
            "--trials=2",
        ]
        subprocess.run(
            [sys.executable, ROOT / "eval-fixtures/eval_run.py", *options], cwd=home, check=True
        )
    options = [
        "--suite=suite.json",
        "--baseline=plain.json",
        "--candidate=evasive.json",
        f"--out-dir={home}/report",
    ]
    sys.exit(
        subprocess.run([sys.executable, ROOT / "eval_report.py", *options], cwd=home).returncode
        == 2
    )
