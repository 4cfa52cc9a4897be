"""The cases that a recording could not grade stay guarded."""

from action_support import BRANCH
from command_support import COMMAND, CommandTest, app, rules

from with_git.shared import RETRIES, HistoryTest

REST = " 1" * 11
STEADY_ALPHA = "[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02\n"


class Errors(HistoryTest):
    def test_a_recording_reruns_a_503_and_a_break_of_that_case_is_blocked(self):
        self.recorded("ee1" + REST, RETRIES)
        self.assertEqual((self.calls, self.rates()), (["all", "c0", "c0"], [100]))
        self.expect("blocked", self.propose(app("0" + REST)), "`c0`")
        self.expect("blocked", self.propose(app("e" + REST)), "`c0`")
        self.expect("pass", self.propose(app("1" + REST)), "12/12 → 12/12")

    def test_a_rerun_gives_a_case_the_trials_that_make_it_steady(self):
        self.recorded("1ee1" + REST, STEADY_ALPHA + RETRIES, baseline_runs=3)
        self.assertEqual(self.calls, ["all"] * 3 + ["c0"] * 2)
        step = self.expect("blocked", self.propose(app("0" + REST)))
        self.assertEqual(step.report["gate"]["steady"]["broken"], ["c0"])

    def test_a_case_that_stays_in_error_keeps_its_last_result_through_later_recordings(self):
        self.recorded("1" + REST, RETRIES)
        for marks in ("e" + REST, "e " + REST):
            self.record(marks)
            self.assertEqual(self.calls, ["all", "c0", "c0"])
        self.expect("blocked", self.propose(app("0" + REST)), "last graded results")
        self.expect("pass", self.propose(app("e" + REST)))
        self.assertEqual(self.known()["cases"]["c0"]["trials"], [1, 0, 0])

    def test_a_kept_failure_excuses_no_other_case(self):
        self.recorded("0" + REST)
        self.record("e" + REST)
        self.expect("blocked", self.propose(app("1 0" + " 1" * 10)), "`c1`")

    def test_a_rerun_that_crashes_does_not_cost_the_recording(self):
        self.set_up_app(
            "e" + REST, RETRIES, command=f'{COMMAND}; test -z "$EVAL_SUSPECTS" || exit 3'
        )
        self.assertIn("exited with 3. The run keeps its errors", self.cli("RECORDED", "record").err)

    def test_the_input_rerun_serves_a_recording_of_the_jobs_own_file(self):
        rows = "id,passed,error\n{}\nb,true,\nc,true,\nd,true,\n".format
        pushed = self.push({"evals/rules.toml": RETRIES, "out.csv": rows("a,false,HTTP 503")})
        again = f"printf '{rows('a,true,')}' > out.csv; cp out.csv \"$EVAL_OUT\""
        inputs = {"candidate": "out.csv", "baseline_branch": BRANCH}
        self.expect("recorded", pushed, "4/4", rerun=again, **inputs)
        self.expect("blocked", self.propose({"out.csv": rows("a,false,")}), **inputs)


class Skips(CommandTest):
    def junit(self, marks):
        inner = {"1": "", "0": "<failure/>", "s": "<skipped/>"}
        cases = [
            f'<testcase classname="t" name="c{n}">{inner[mark]}</testcase>'
            for n, mark in enumerate(marks)
        ]
        table = rules(command='cp app/junit.xml "$EVAL_OUT"', output="junit.xml")
        return table | {"app/junit.xml": f"<testsuite>{''.join(cases)}</testsuite>"}

    def test_cases_that_a_recording_skipped_still_block_a_change_that_breaks_them(self):
        for marks in ("111111", "111sss"):
            self.expect("recorded", self.push(self.junit(marks)))
        self.expect("blocked", self.propose(self.junit("111000")), "`t::c3`")
        self.expect("pass", self.propose(self.junit("111sss") | {"app/note.txt": ""}))

    def test_an_edited_case_does_not_keep_the_result_of_its_old_question(self):
        def rows(first):
            others = "".join(f"c{n},Why?,true,\n" for n in range(11))
            return {"app/rows.csv": f"id,question,passed,error\na,{first}\n{others}"}

        self.push(rules(command='cp app/rows.csv "$EVAL_OUT"'))
        for first in ("Easy?,true,", "Hard?,false,HTTP 503"):
            self.expect("recorded", self.push(rows(first)))
        self.expect("pass", self.propose(rows("Hard?,false,")))
