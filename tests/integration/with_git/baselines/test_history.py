"""When a case's history starts afresh."""

from xml.etree import ElementTree

from action_support import BRANCH, CANDIDATE, RULES, SUITE, TeamTest, git, graded
from support import HOSTILE, run, suite

from with_git.shared import HOME


class Afresh(TeamTest):
    def inputs(self):
        return {"suite": SUITE, "candidate": CANDIDATE, "baseline_branch": BRANCH}

    def alarm(self, made):
        return self.expect("recorded", self.push({CANDIDATE: made})).outputs["alarm"]

    def test_a_case_starts_afresh_with_its_fingerprint_and_all_do_with_the_grader(self):
        cases = suite(4)
        self.push({SUITE: cases})
        self.assertEqual(self.alarm(graded("1111", cases)), "false")
        self.assertEqual(self.alarm(graded("1110", cases, c3="edited")), "false")
        judged = {"grader": "stricter"}
        self.assertEqual(self.alarm(graded("1100", cases, c3="edited") | judged), "false")
        self.assertEqual(self.alarm(graded("1000", cases, c3="edited") | judged), "true")

    def test_a_damaged_history_stops_nothing(self):
        self.expect("recorded", self.adopt("111"))
        git(self.work, "fetch", "-q", "origin", f"{BRANCH}:{BRANCH}")
        self.push({f"{HOME}/cases.jsonl": "<<<<<<<"}, BRANCH)
        self.expect("blocked", self.propose({CANDIDATE: run("110")}))
        self.assertEqual([self.alarm(run(marks)) for marks in ("110", "100")], ["false", "true"])

    def test_an_id_stays_text(self):
        def rows(passed):
            return {CANDIDATE: [{"id": HOSTILE, "passed": passed}, {"id": "b", "passed": True}]}

        self.expect("recorded", self.push(rows(True) | {RULES: ""}), suite="")
        step = self.expect("recorded", self.push(rows(False)), suite="")
        self.assertNotIn("##[", step.log)
        self.assertEqual(step.log.count("\n::"), step.log.count("\n::warning title=eval-report"))
        picture = ElementTree.fromstring(git(self.origin, "show", f"{BRANCH}:{HOME}/cases.svg"))
        tags = {element.tag.rpartition("}")[2] for element in picture.iter()}
        self.assertEqual(tags, {"svg", "rect", "g", "path", "text"})
