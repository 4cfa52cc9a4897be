"""Runs that are unfit to be a baseline."""

import json

from action_support import BRANCH, LABEL, git
from command_support import app, rules
from support import FORMATS

from with_git.shared import HistoryTest

WHOLE = "1 " * 10
OUTAGE = "1 " + "0 " * 9


class FarBelow(HistoryTest):
    def test_a_weekly_run_in_an_outage_does_not_replace_its_commits_baseline(self):
        weekly = self.recorded(WHOLE)._replace(name="schedule")
        tip, github = git(self.origin, "rev-parse", BRANCH), self.serve()
        github.merged[weekly.commit] = [LABEL]  # which the stored run has used up
        workspace = self.check_out(weekly)
        self.put(workspace, app(OUTAGE))
        options = {"workspace": workspace, "env": github.variables}
        self.expect("error", weekly, "is 10%, far below the 100%", "`c1`", "`force`", **options)
        self.assertEqual(git(self.origin, "rev-parse", BRANCH), tip)
        self.expect("blocked", self.propose(app("0 0 0" + " 1" * 7)))
        self.expect("recorded", weekly, force="true", **options)

    def test_an_outage_that_a_test_runner_reports_as_failures_is_not_stored(self):
        self.recorded(WHOLE, baseline_runs=5)
        self.push(app("10101 01101 11010 10111 01110 11011 10110 01111 11100 11101"))
        self.assertIn("add `--force`", self.refused("is 68%, far below", "record").err)
        self.refused("远低于基线", "record", "--lang", "zh")
        self.cli("RECORDED", "record", "--force")

    def test_a_fall_by_a_fifth_counts_where_few_cases_pass(self):
        self.recorded("1 " * 10 + "0 " * 90)
        self.push(app("1 " * 3 + "0 " * 97))
        self.refused("is 3%, far below the 10%", "record")

    def test_a_small_fall_or_one_that_chance_explains_is_stored(self):
        self.recorded("1 " * 100)
        self.record("1 " * 91 + "0 " * 9)
        self.push(rules(name="small") | app("1 1 1 1"))
        self.cli("RECORDED", "record")
        self.record("1 0 0 0")

    def test_new_cases_that_fail_are_no_fall_and_hide_none(self):
        self.recorded(WHOLE)
        self.record(WHOLE + "0 " * 20)
        self.push(app(OUTAGE + "0 " * 20 + "1 " * 30))
        self.refused("far below", "record")

    def test_a_broad_fall_that_the_label_accepted_is_stored_even_by_a_later_push(self):
        self.recorded(WHOLE)
        github = self.serve()
        self.expect("accepted", self.propose(app(OUTAGE), [LABEL]))
        merged = self.merge()
        later = self.push({"README.md": "Docs"})
        github.merged[merged.commit] = ["bug"]
        self.expect("error", later, "far below", env=github.variables)
        github.merged[merged.commit] = [LABEL]
        github.refusals["GET"] = 403
        self.expect("error", later, "`pull-requests: read`", env=github.variables)
        github.refusals.clear()
        self.assertEqual(
            self.expect("recorded", later, env=github.variables).outputs["alarm"], "true"
        )

    def test_a_stricter_pass_mark_is_no_fall(self):
        copy = {"command": 'cp app/rows.csv "$EVAL_OUT"'}
        rows = "id,f1\nbest,1\n" + "".join(f"c{n},0.6\n" for n in range(12))
        self.push({"app/rows.csv": rows})
        for mark in (0.5, 0.9):
            self.recorded("", f'[scores.f1]\nbetter = "higher"\npass_at = {mark}', **copy)


class Cached(HistoryTest):
    def promptfoo(self, change, runs=5):
        """Push an evaluation that gives promptfoo's file, with each row changed after run 1."""
        made = json.loads((FORMATS / "promptfoo/baseline.json").read_bytes())
        rows = made["results"]["results"]
        first = json.dumps(made)
        for row in rows:
            change(row)
        command = 'test -s "$CALLS" && n=2 || n=1; echo all >> "$CALLS"; cp app/$n "$EVAL_OUT"'
        table = rules("[cases]\nmax_error_rate = 0.5", command=command, baseline_runs=runs)
        self.push({"app/1": first, "app/2": made} | table)

    def test_repeats_from_promptfoos_cache_are_not_stored_as_trials(self):
        self.promptfoo(
            lambda row: row.update(response=(row.get("response") or {}) | {"cached": True})
        )
        for flags in ([], ["--force"]):
            done = self.refused("4 of the 5 runs have replies from a cache", "record", *flags)
        self.assertIn("`--no-cache`", done.err)
        self.assertEqual(self.stored(), [])

    def test_answers_that_are_written_into_the_tests_are_not_from_a_cache(self):
        self.promptfoo(lambda row: row["testCase"].update(providerOutput="An answer"))
        self.cli("RECORDED", "record")

    def test_one_cached_run_is_one_trial_and_equal_answers_are_not_cached(self):
        self.push({"app/rows.csv": "id,passed,cached\na,true,true\nb,true,false\n"})
        self.recorded(command='cp app/rows.csv "$EVAL_OUT"')
        self.push(rules(command='cp app/rows.csv "$EVAL_OUT"', baseline_runs=2))
        self.refused("from a cache", "record")
        self.recorded(baseline_runs=5, name="deterministic")
