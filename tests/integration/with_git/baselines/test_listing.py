"""`eval-gate history`."""

import json
from xml.etree import ElementTree

from action_support import BRANCH, git
from command_support import app

from with_git.shared import HOME, HistoryTest


class Listing(HistoryTest):
    def test_which_cases_are_flaky_and_since_when_one_fails(self):
        self.set_up_app(baseline_runs=5)
        self.assertEqual(self.known(), {"commits": [], "cases": {}})
        self.assertIn("no history", self.history())
        commits = [self.record(marks)[0] for marks in ("1 1 0 101", "1 1 0 011", "1 0 0 0011 1")]
        expected = {
            "c0": ([5, 5, 5], "passing", None),
            "c1": ([5, 5, 0], "failing", commits[2]),
            "c2": ([0, 0, 0], "failing", None),
            "c3": ([4, 4, 3], "flaky", None),
            "c4": ([None, None, 5], "passing", None),
        }
        cases = {
            case_id: {
                "passed": passed,
                "trials": [None if count is None else 5 for count in passed],
                "state": state,
                "declined_at": commit,
            }
            for case_id, (passed, state, commit) in expected.items()
        }
        self.assertEqual(self.known(), {"commits": commits, "cases": cases})
        first, last = commits[0][:12], commits[2][:12]
        listed = [
            "Newly failing (1)",
            f"  ✓✓✗  `c1`: passed 0 of 5 trials since it declined at `{last}`",
            "Flaky (1)",
            f"  ~~~  `c3`: passed 11 of 15 trials since `{first}`",
            "Always failing (1)",
            f"  ✗✗✗  `c2`: passed 0 of 15 trials since `{first}`",
            "Always passing (2)",
        ]
        self.assertEqual(self.history().splitlines()[3:], listed)
        one = ["Always passing (1)", f"  ··✓  `c4`: passed 5 of 5 trials since `{last}`"]
        self.assertEqual(self.history("c4").splitlines()[3:], one)
        self.assertEqual(list(json.loads(self.history("c3", "--json"))["cases"]), ["c3"])
        self.assertIn("最近开始失败", self.history("--lang", "zh"))
        self.refused("has no case `c9`", "history", "c9")

        self.assertIn(f"({HOME}/cases.svg)", git(self.origin, "show", f"{BRANCH}:README.md"))
        picture = ElementTree.fromstring(git(self.origin, "show", f"{BRANCH}:{HOME}/cases.svg"))
        words = [text.text for text in picture.findall("{*}text")]
        self.assertEqual([word for word in words if word in cases], ["c1", "c3", "c2"])
        self.assertLessEqual({commit[:7] for commit in commits}, set(words))

    def test_each_name_and_branch_has_its_own(self):
        self.recorded("1 0", name="bot")
        self.push(app("1 1"), "release")
        self.cli("RECORDED", "record", "--of", "release")
        self.assertIn("`c1`", self.history())
        self.assertNotIn("`c1`", self.history("--of", "release"))
