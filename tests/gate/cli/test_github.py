"""What the gate writes for GitHub Actions."""

from support import GateTest, hostile_inputs, run, suite


class OnGitHub(GateTest):
    def setUp(self):
        self.summary, self.output = self.scratch() / "summary", self.scratch() / "output"
        self.env = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_OUTPUT": str(self.output),
        }

    def test_the_verdict_reaches_the_outputs_and_the_job_summary(self):
        for marks, verdict in (("11", "pass"), ("10", "blocked")):
            self.setUp()
            outcome = self.gate(suite(), run(), run(marks), env=self.env)
            self.assertEqual(
                self.output.read_bytes().decode(),
                f"verdict={verdict}\nreport-dir={outcome.folder}\n",
            )
            self.assertEqual(self.summary.read_bytes().decode(), outcome.text("md"))

    def test_an_input_error_reaches_the_summary(self):
        self.assertRefused(
            self.gate(suite(), run(), run("1"), env=self.env),
            "\n::error title=eval-report::No verdict",
        )
        self.assertEqual(self.output.read_text(), "verdict=error\nreport-dir=\n")
        self.assertIn("missing from the candidate", self.summary.read_text("utf-8"))

    def test_there_are_at_most_nine_annotations_and_the_first_has_the_verdict(self):
        cases = suite(20, **{f"c{i}": {"slice": f"{i}%0A\n::"} for i in range(20)})
        outcome = self.gate(
            cases, run("1" * 20), run("0" * 20), '[slices."*"]\nmax_drop = 0', env=self.env
        )
        commands = [line for line in outcome.out.splitlines() if line.lstrip().startswith("::")]
        self.assertEqual(
            [line.split("::")[1] for line in commands], ["error title=eval-report"] * 9
        )
        self.assertIn("::BLOCKED: ", commands[0])
        self.assertIn("0%250A␊::", commands[1])
        self.assertTrue(outcome.out.splitlines()[-1].startswith("BLOCKED: "))

    def test_the_summary_stays_under_its_limit_with_what_the_file_holds(self):
        for room, fits in ((4_500, True), (10, False)):
            self.summary.write_bytes(b"x" * (2**20 - room))
            self.gate(*hostile_inputs("界" * 300), env=self.env)
            self.assertLessEqual(self.summary.stat().st_size, 2**20)
            self.assertEqual(b"BLOCKED" in self.summary.read_bytes(), fits)

    def test_a_failure_to_write_outputs_or_the_summary_changes_no_verdict(self):
        env = dict.fromkeys(("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"), str(self.scratch()))
        self.assertVerdict(self.gate(suite(), run(), run(), env=env))
        self.assertVerdict(self.gate(suite(), run(), run("10"), env=env), "overall.max_drop")
