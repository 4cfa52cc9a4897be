"""The comment on a pull request."""

import re
import subprocess
import sys

from action_support import (
    ACTION,
    BASELINE,
    BOT,
    CANDIDATE,
    ENVIRONMENT,
    RULES,
    SUITE,
    TOKEN,
    TeamTest,
    digests,
)
from support import run, suite

MARKER = "<!-- eval-report: eval-report -->"


class Comment(TeamTest):
    def setUp(self):
        super().setUp()
        self.github = self.serve()
        self.pushed = self.adopt("111")
        self.request = self.propose({CANDIDATE: run("110")})

    def comment(self, verdict, *fragments, **inputs):
        inputs = {"comment": "true"} | inputs
        return self.expect(verdict, self.request, *fragments, env=self.github.variables, **inputs)

    def bodies(self):
        return [comment["body"] for comment in self.github.comments]

    def test_one_comment_follows_the_verdict(self):
        step = self.comment("blocked")
        (body,) = self.bodies()
        self.assertEqual(re.sub(r".*\[Log\].*\n\n", "", body), f"{MARKER}\n\n{step.summary}")
        self.assertIn(f"({self.github.url}/team/app/actions/runs/99)", body)
        self.request = self.propose({})
        self.comment("pass")
        (body,) = self.bodies()
        self.assertIn("PASS", body)
        self.comment("error", candidate="absent.json")
        (body,) = self.bodies()
        self.assertIn("No verdict", body)
        self.assertNotIn("PASS", body)

    def test_blocked_comments_only_on_a_failure_and_then_keeps_it_up_to_date(self):
        failing, passing = self.request, self.propose({})
        for verdict, self.request, count in (("pass", passing, 0), ("blocked", failing, 1)):
            self.comment(verdict, comment="blocked")
            self.assertEqual(len(self.bodies()), count)
        self.request = passing
        self.comment("pass", comment="blocked")
        (body,) = self.bodies()
        self.assertIn("PASS", body)
        self.comment("error", comment="blocked", candidate="absent.json", artifact_name="other")
        self.assertEqual(len(self.bodies()), 2)

    def test_a_rerun_of_an_older_commit_leaves_the_newer_comment_alone(self):
        newer, self.request = self.request, self.propose({})
        older = self.comment("pass")
        self.github.head = newer.payload["pull_request"]["head"]["sha"]
        self.expect("blocked", newer, env=self.github.variables, comment="true")
        before = self.bodies()
        self.assertIn("BLOCKED", before[0])
        self.assertNotIn("comment-id", self.comment("pass").outputs)
        self.link(older)
        self.assertEqual(self.bodies(), before)

    def test_two_comments_from_one_race_both_follow_the_verdict(self):
        for _ in range(2):
            self.github.add_comment(BOT, f"{MARKER}\nPASS")
        self.comment("blocked")
        self.assertEqual(["BLOCKED" in body for body in self.bodies()], [True, True])

    def test_nothing_is_called_unless_asked_and_on_a_pull_request(self):
        self.comment("blocked", comment="")
        self.request = self.pushed
        self.comment("pass")
        self.assertEqual(self.github.calls, [])

    def test_each_name_has_its_own(self):
        for name in ("eval", "eval-report", "a --> b", "eval", "a --> b"):
            self.comment("blocked", artifact_name=name)
        self.assertEqual([body.split("\n")[0].count("-->") for body in self.bodies()], [1, 1, 1])

    def test_the_comment_is_found_on_a_later_page_among_other_comments(self):
        self.github.add_comment(BOT, "<!-- coverage -->\nAnother tool's report")
        self.github.add_comment(BOT, f"> {MARKER}")
        self.github.add_comment("someone", f"{MARKER}\nA copy")
        self.github.add_comment("other[bot]", f"{MARKER}\nA copy")
        for _ in range(230):
            self.github.add_comment("someone", "A remark")
        others = self.bodies()
        self.github.add_comment(BOT, f"{MARKER}\nOld")
        self.comment("blocked")
        self.assertEqual(self.bodies()[:-1], others)
        self.assertIn("BLOCKED", self.bodies()[-1])

    def test_the_token_of_a_person_or_of_an_app_finds_its_comment_too(self):
        self.github.author = "our-app[bot]"
        for person in (None, None, "someone", "someone"):
            self.github.person = person
            self.comment("blocked", token_is_custom="true")
        authors = [comment["user"]["login"] for comment in self.github.comments]
        self.assertEqual(authors, ["our-app[bot]", "someone"])

    def test_a_refusal_is_a_warning_and_the_token_is_nowhere(self):
        self.request = self.propose({})
        for method, status in (("POST", 403), ("POST", 422), ("GET", 500)):
            self.github.refusals = {method: status}
            step = self.comment("pass", f"HTTP {status} Refused by the test")
            self.assertRegex(step.log, r"::warning.*The comment could not be written")
            self.assertNotIn("comment-id", step.outputs)
            self.assertNotIn(TOKEN, step.log)
        for path in digests(self.home):
            self.assertNotIn(TOKEN.encode(), path.read_bytes(), path)

    def test_the_token_does_not_follow_a_redirect(self):
        self.github.moved_to = self.serve()
        self.comment("blocked", "HTTP 401")
        self.assertEqual(self.github.moved_to.calls, ["GET /pulls/7", "GET /issues/7/comments"])

    def test_a_cause_of_our_own_is_in_the_chosen_language(self):
        env = self.github.variables | {"GATE_TOKEN": ""}
        self.expect("blocked", self.request, "`token` 为空", env=env, comment="true", lang="zh")

    def test_a_server_that_is_down_is_a_warning(self):
        self.github.shutdown()
        self.github.server_close()
        self.comment("blocked", "The comment could not be written")

    def test_a_long_summary_is_cut_to_fit_and_keeps_the_report(self):
        waiver = '[[waivers]]\nid = "c{}"\nreason = "{}"\nexpires = 2099-01-01\n'
        waivers = "".join(waiver.format(number, "long " * 50) for number in range(1, 300))
        whole = run("1" * 300)
        self.push({SUITE: suite(300), BASELINE: whole, CANDIDATE: whole})
        self.request = self.propose({RULES: waivers})
        step = self.comment("pass", "`waivers.c299.reason`")
        self.assertGreater(len(step.summary), 65_536)
        (body,) = self.bodies()
        self.assertRegex(body, r"(?s)PASS.*edits the rules.*<details>.*</details>")

    def link(self, step):
        """Run the step after the uploads, and return what it adds to the summary."""
        summary = self.home / "summary"
        variables = {
            "GITHUB_EVENT_PATH": str(self.write(self.home / "event.json", self.request.payload)),
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_STEP_SUMMARY": str(summary),
            "GATE_PAGE_URL": "https://example.invalid/page",
            "GATE_COMMENT_ID": step.outputs["comment-id"],
            "GATE_COMMENT_FILE": step.outputs["comment-file"],
        }
        command = [sys.executable, "-I", ACTION / "link_page.py"]
        subprocess.run(command, env=ENVIRONMENT | self.github.variables | variables, check=True)
        return summary.read_text("utf-8").strip()

    def test_the_later_step_adds_the_link_to_the_page(self):
        step = self.comment("blocked")
        (before,) = self.bodies()
        summary = self.link(step)
        link = "**[Full report](https://example.invalid/page)**"
        byline = "`eval-report` at"
        self.assertEqual(self.bodies(), [before.replace(byline, f"{link} · {byline}")])
        self.assertEqual(summary, link)
