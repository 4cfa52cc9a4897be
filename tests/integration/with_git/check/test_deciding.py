"""The verdict on a change."""

import json
from pathlib import Path

from action_support import (
    BASELINE,
    BRANCH,
    CANDIDATE,
    LABEL,
    RULES,
    SUITE,
    TeamTest,
    git,
    graded,
)
from support import HOSTILE, run, suite

from with_git.shared import CONFLICT

CRITICAL = '[critical]\nids = ["c0"]\n'
WAIVER = '[[waivers]]\nid = "c0"\nreason = "being fixed"\nexpires = 2099-01-01\n'


class CommittedBaseline(TeamTest):
    def inputs(self):
        return super().inputs() | {"accept_label": LABEL}

    def test_a_pull_request_cannot_lower_its_own_bar(self):
        self.adopt("111")
        looser = {CANDIDATE: run("110"), RULES: CRITICAL + "[overall]\nmax_drop = 0.50"}
        step = self.expect(
            "blocked",
            self.propose(looser),
            "| `overall.max_drop` | not set | `0.50` |",
            "It would then pass.",
            f"add the label `{LABEL}`",
        )
        self.assertFalse(step.report["gate"]["passed"])
        preview = json.loads((Path(step.outputs["preview-dir"]) / "report.json").read_bytes())
        self.assertTrue(preview["gate"]["passed"])
        lowered = self.propose({CANDIDATE: run("110"), BASELINE: run("110")})
        self.expect("blocked", lowered, "This change replaces the baseline")
        self.expect("pass", lowered, "judged by its own baseline and rules", from_base="false")

    def test_an_ordinary_pull_request_has_no_preview_and_no_warning(self):
        self.adopt()
        step = self.expect("pass", self.propose({CANDIDATE: run("111")}))
        self.assertTrue(step.summary.startswith("## ✅ PASS"), step.summary)
        self.assertNotIn("It would then", step.summary)
        self.assertNotIn("preview-dir", step.outputs)

    def test_a_case_stays_critical_however_the_suite_is_edited(self):
        safety = {"slice": "safety"}
        self.adopt("111", '[critical]\nslices = ["safety"]\n[overall]\nmax_drop = 0.5')
        self.push({SUITE: suite(3, c0=safety, c1=safety, c2={"critical": True})})
        moved = {SUITE: suite(3, c0=safety, c2={"critical": True}), CANDIDATE: run("101")}
        unmarked = {SUITE: suite(3, c0=safety, c1=safety), CANDIDATE: run("110")}
        for files, case_id in ((moved, "c1"), (unmarked, "c2")):
            step = self.expect("blocked", self.propose(files), "critical cases: also those of")
            self.assertEqual(step.report["gate"]["critical_failures"], [case_id])

    def test_a_base_suite_that_cannot_be_read_is_a_warning(self):
        self.adopt()
        self.push({SUITE: "{"})
        step = self.expect("pass", self.propose({SUITE: suite(3)}))
        self.assertRegex(step.summary, r"\A> \[!WARNING\]\n> The suite .* could not be read")

    def test_rules_that_would_be_refused_once_merged_are_an_error_even_with_the_label(self):
        self.adopt()
        faults = {
            "max_dorp": "[overall]\nmax_dorp = 0",
            "TOML": CONFLICT,
            "refund-*": '[critical]\nids = ["refund-*"]',
            "no such file": None,
        }
        for cause, rules in faults.items():
            for labels in ([], [LABEL]):
                request = self.propose({RULES: rules}, labels)
                step = self.expect("error", request, cause, "Fix this change's own files")
                self.assertEqual(step.outputs["report-dir"], "")

    def test_a_baseline_that_would_be_refused_once_merged_is_an_error(self):
        self.adopt()
        self.expect("error", self.propose({BASELINE: run("11")}), "c2", "own files")

    def test_a_stricter_rule_that_its_own_run_breaks_is_blocked(self):
        self.adopt("110")
        stricter = {RULES: CRITICAL + "[overall]\nmin_pass_rate = 0.9"}
        step = self.expect("blocked", self.propose(stricter), "loosen `overall.min_pass_rate`")
        self.assertTrue(step.summary.startswith("## ❌ BLOCKED"), step.summary)
        self.assertFalse(step.report["gate"]["passed"])
        self.expect("blocked", self.propose(stricter, [LABEL]), "is not enough here")

    def test_a_stricter_rule_that_needs_a_baseline_applies_from_the_next_one(self):
        self.adopt("110")
        files = {RULES: CRITICAL + "[overall]\nmax_regressions = 0", CANDIDATE: run("101")}
        self.expect("pass", self.propose(files), "It would then be blocked.")

    def test_the_way_out_of_broken_rules_in_the_base(self):
        self.adopt(rules="[overall]\nmax_dorp = 0")
        step = self.expect("error", self.propose({}), "fixes the base's files")
        self.assertRegex(step.summary, rf"--> \[\w{{12}}\] {RULES}")
        fix = {RULES: CRITICAL}
        self.expect("error", self.propose(fix), f"add the label `{LABEL}`", "It would then pass.")
        self.expect("error", self.propose(fix), "set the input `accept-label`", accept_label="")
        self.expect("accepted", self.propose(fix, [LABEL]), "max_dorp")

    def test_retiring_a_case_shows_a_report_before_the_label_and_after(self):
        self.adopt("111")
        files = {
            SUITE: suite(2),
            CANDIDATE: run("11"),
            RULES: CRITICAL + '[cases]\nretired = ["c2"]',
        }
        step = self.expect("error", self.propose(files), '`["c2"]`', "It would then pass.")
        self.assertEqual(Path(step.outputs["preview-page"]).name, "eval-report-preview.html")
        step = self.expect("accepted", self.propose(files, [LABEL]), "other cases break no rule")
        self.assertEqual(step.report["overall"]["count"], 2)

    def test_the_label_excuses_a_regression_but_no_critical_case(self):
        self.adopt("111")
        regressed = {CANDIDATE: run("110")}
        self.expect("blocked", self.propose(regressed, ["other", f"{LABEL}-not"]))
        self.expect("blocked", self.propose(regressed, [LABEL]), accept_label="")
        request = self.propose(regressed, [LABEL.upper()])
        step = self.expect("accepted", request, "accepts a loss", "Commit a new baseline")
        self.assertEqual(step.report["changes"]["regressed"], 1)
        self.assertNotIn("::error", step.log)
        self.expect("blocked", self.propose({CANDIDATE: run("011")}, [LABEL]))
        waived = {CANDIDATE: run("011"), RULES: CRITICAL + WAIVER}
        self.expect("blocked", self.propose(waived), "`waivers.c0.expires`")
        self.expect("accepted", self.propose(waived, [LABEL]))
        self.expect("error", self.propose({CANDIDATE: None}, [LABEL]), "no such file")

    def test_the_label_holds_in_a_merge_queue(self):
        self.adopt("111")
        github = self.serve()
        queued = self.enqueue({CANDIDATE: run("110"), BASELINE: run("110")})
        self.expect("blocked", queued, env=github.variables, comment="true")
        github.labels = [LABEL]
        self.expect("accepted", queued, env=github.variables)
        self.assertEqual(github.calls, ["GET /pulls/7"] * 2)
        github.refusals["GET"] = 403
        self.expect("blocked", queued, "`pull-requests: read`", env=github.variables)

    def test_with_a_token_the_label_is_read_as_it_is_now_and_not_from_the_event(self):
        self.adopt("111")
        github = self.serve()
        replayed = self.propose({CANDIDATE: run("110")}, [LABEL])
        self.expect("blocked", replayed, env=github.variables)
        github.labels = [LABEL]
        self.expect("accepted", self.propose({CANDIDATE: run("110")}), env=github.variables)
        github.refusals["GET"] = 500
        self.expect("blocked", replayed, "labels could not be read", env=github.variables)

    def test_a_job_that_may_not_read_labels_takes_the_events_but_never_in_a_rerun(self):
        self.adopt("111")
        github = self.serve()
        github.refusals["GET"] = 403
        self.expect("blocked", self.propose({CANDIDATE: run("110")}), env=github.variables)
        labelled = self.propose({CANDIDATE: run("110")}, [LABEL])
        self.expect("accepted", labelled, env=github.variables)
        again = github.variables | {"GITHUB_RUN_ATTEMPT": "2"}
        self.expect("blocked", labelled, "`pull-requests: read`", env=again)

    def test_pull_request_target_must_have_checked_out_the_change(self):
        main = self.adopt("111")
        request = self.propose({CANDIDATE: run("110")})
        head = request.payload["pull_request"]["head"]["sha"]
        request.payload["pull_request"]["base"]["sha"] = main.commit
        target = request._replace(name="pull_request_target", ref=main.ref, commit=main.commit)
        workspace = self.check_out(target)
        self.expect("error", target, "checked out code that is not", workspace=workspace)
        git(workspace, "fetch", "-q", "origin", head)  # as `fetch-depth: 0` would
        self.expect("error", target, "checked out code that is not", workspace=workspace)
        for commit in (head, request.commit):
            self.expect("blocked", target, workspace=self.check_out(target._replace(commit=commit)))

    def test_the_scorer_and_the_pass_mark_reach_the_gate(self):
        self.push({"old.csv": "id,f1,bleu\na,0.9,1\n", "new.csv": "id,f1,bleu\na,0.6,1\n"})
        request = self.propose({})
        inputs = {"suite": "", "rules": "", "baseline": "old.csv", "candidate": "new.csv"}
        self.expect("pass", request, scorer="f1", pass_at="0.5", **inputs)
        self.expect("blocked", request, scorer="f1", pass_at="0.7", **inputs)

    def test_bad_inputs_are_refused_by_name(self):
        pushed = self.adopt()
        self.expect("error", pushed, "`comment` is `yes`", comment="yes")
        self.expect("error", pushed, "请写", from_base="no", lang="zh")
        self.expect("error", pushed, "`candidate` is required", candidate="")
        self.expect("error", pushed, "Set `baseline-branch`", baseline="")
        self.expect("error", pushed, "has no effect", record_branches="main")
        self.expect("error", pushed, "`lang` is `fr`", lang="fr")

    def test_the_text_of_a_rule_stays_text(self):
        self.adopt()
        waiver = WAIVER.replace('"being fixed"', json.dumps(HOSTILE))
        step = self.expect("pass", self.propose({RULES: CRITICAL + waiver}))
        (row,) = [line for line in step.summary.split("\n") if "waivers.c0.reason" in line]
        self.assertRegex(row, r"\| ```` .*<script>.* ```` \|$")
        self.assertNotIn("##[", step.log)


class StoredBaseline(TeamTest):
    def inputs(self):
        return super().inputs() | {"baseline": "", "baseline_branch": BRANCH, "accept_label": LABEL}

    def test_new_cases_count_in_the_floors(self):
        rules = "[overall]\nmin_pass_rate = 0.7\n[cases]\nallow_added = true"
        self.expect("recorded", self.adopt("111", rules))
        self.expect("pass", self.propose({SUITE: suite(4), CANDIDATE: run("1110")}))
        request = self.propose({SUITE: suite(5), CANDIDATE: run("11100")})
        step = self.expect("blocked", request, "`overall.min_pass_rate`", "Once merged")
        self.assertFalse(step.report["gate"]["passed"])

    def test_one_trial_is_no_fault_of_rules_that_need_a_baseline_with_more(self):
        self.expect("recorded", self.adopt("111"))
        request = self.propose({RULES: CRITICAL + "[steady]\nalpha = 0.02"})
        self.expect("pass", request, "It would then get no verdict.")

    def test_a_pattern_that_matches_nothing_is_an_error(self):
        self.expect("recorded", self.adopt("111"))
        self.expect("error", self.propose({RULES: '[critical]\nids = ["x*"]'}), "x*", "own files")

    def test_a_new_judge_takes_one_pull_request(self):
        self.adopt()
        self.expect("recorded", self.push({CANDIDATE: run("110") | {"grader": "judge-1"}}))
        files = {CANDIDATE: run("100") | {"grader": "judge-2"}}
        self.expect("error", self.propose(files), "judge-2", f"add the label `{LABEL}`")
        step = self.expect("accepted", self.propose(files, [LABEL]), "judge-1")
        self.assertEqual(step.report["runs"]["candidate"]["passed"], 1)
        self.expect("recorded", self.merge())
        self.expect("pass", self.propose({}))

    def test_the_label_lets_the_first_pull_request_in(self):
        files = {SUITE: suite(2), RULES: CRITICAL, CANDIDATE: graded("10", suite(2))}
        self.expect("error", self.propose(files), "holds no baseline")
        self.expect("accepted", self.propose(files, [LABEL]), "holds no baseline")
