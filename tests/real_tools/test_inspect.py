"""Inspect's recipe, with Inspect itself."""

from real_tool_support import FACTS, HARD_TOPICS, RealToolTest

# Two tasks, so two logs a run. One names its samples and the other does not. Both ask for a cache.
TASKS = f"""
from pathlib import Path
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message

FACTS = {list(FACTS.items())}

def task_of(samples):
    prompt = system_message(Path("prompt.txt").read_text("utf-8"))
    return Task(dataset=samples, solver=[prompt, generate(cache=True)], scorer=includes())

@task
def unnamed():
    return task_of([Sample(input=topic, target=fact) for topic, fact in FACTS[:10]])

@task
def named():
    return task_of([Sample(id=topic, input=topic, target=fact) for topic, fact in FACTS[10:]])
"""


class Inspect(RealToolTest):
    def test_from_two_tasks_to_a_blocked_change(self):
        self.push({"tasks.py": TASKS})
        self.adopt("--tool inspect -- tasks.py --model openai-api/mock/model")
        self.assertRegex(self.workflow("check"), r"pip install inspect-ai==[\d.]+ openai")
        in_both_tasks = [*HARD_TOPICS, "topic 03"]
        self.assertEqual(self.check_a_harmless_change(in_both_tasks), sorted(in_both_tasks))
        self.assertEqual(self.check_a_break("topic 01"), {"topic 01"})
