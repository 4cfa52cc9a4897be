"""An example of a grader: pass an answer that says what is expected, in few enough words."""

import json
import sys

case = json.load(sys.stdin)
words = len(case["output"].split())

if case["expected"] not in case["output"].lower():
    grade = {"passed": False, "reason": f"It does not mention the {case['expected']}."}
elif words > case["metadata"]["max_words"]:
    grade = {"passed": False, "reason": "It is too long."}
else:
    grade = {"passed": True}

print(json.dumps(grade | {"scores": {"words": words}}))
