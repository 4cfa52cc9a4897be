"""What a comment says, and how long it is."""

import re

from action_support import LABEL, RULES
from command_support import CommandTest, app, rules

STARTER = """
[critical]
slices = ["safety"]
[overall]
alpha = 0.03
min_pass_rate = 0.3
[steady]
alpha = 0.02
[cases]
retries = 2
may_change = true
"""
FLAKY = " chat:10101 chat:01011 chat:01110 chat:10011 chat:01101"


def marks(safety="1", steady="1", changed=0, flaky=FLAKY):
    """Eighty cases: one that is critical, then the steady ones, of which the first may differ."""
    return app(
        f"safety:{safety}" + f" chat:{steady}" * changed + " chat:1" * (74 - changed) + flaky
    )


def words(text):
    return [word for word in text.split() if re.search(r"\w", word)]


class CommentTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.install()
        self.github = self.serve()

    def comment(self, verdict, files, labels=(), **inputs):
        """What the comment shows before its folds. All of it is held to what any comment must."""
        self.github.labels = labels
        request = self.propose(files, labels)
        self.expect(verdict, request, env=self.github.variables, comment="true", **inputs)
        body = self.github.comments[-1]["body"].partition("\n\n")[2]
        self.assertTrue(body.startswith("## "), body)
        self.assertEqual(len(re.findall(r"(?m)^#{1,3} ", body)), 1, body)
        self.assertLessEqual(len(re.findall("PASS|BLOCKED|ACCEPTED", body)), 1, body)
        self.assertNotRegex(body, r"(?<![-\w])--[a-z]|suspects\.txt|\w+-\w{8}/|/00\d/")
        self.assertNotIn(str(self.home), body)
        if verdict == "blocked":
            visible = re.sub(r"(?s)</summary>.*?</details>", "", body)
            self.assertLess(len(words(visible)) + len(["Full", "report", "Preview"]), 150, visible)
        return body.partition("<details>")[0]


class OnANoisySuite(CommentTest):
    def setUp(self):
        super().setUp()
        self.recorded(marks()["app/marks.txt"], STARTER, baseline_runs=5)

    def test_a_harmless_change_gets_at_most_60_words_and_names_no_flake(self):
        self.push({"app/unrecorded": ""})
        shown = self.comment(
            "pass", marks("e1", "01", changed=1, flaky=" chat:0 chat:1" * 2 + " chat:0")
        )
        self.assertLessEqual(len(words(shown)) + len(["Full", "report"]), 60, shown)
        self.assertRegex(shown, "(?s)3 known to be flaky; 1 that passed.*1 commit behind `main`")
        self.assertNotRegex(shown, r"`c\d+`")

    def test_a_broad_block_has_its_rule_next_step_and_one_history_in_under_150_words(self):
        shown = self.comment("blocked", marks(steady="0", changed=40))
        self.assertRegex(shown, rf"(?s)`c1`.*Next:.*add the label `{LABEL}`")
        self.assertRegex(shown, r"- On `main`, these 4\d cases passed \d+ of \d+ trials\.\n")
        body = self.github.comments[-1]["body"]
        self.assertEqual(re.findall(r"(?m)^#### `(\w+)`", body), ["c1", "c2", "c3"])
        self.assertIn("`main`: 5/5 passed\n\nThis change: ✗ failed", body)

    def test_a_check_on_a_laptop_speaks_of_the_flag_and_not_of_the_label(self):
        results = self.work / "app/marks.txt"
        results.write_text(marks(safety="0")["app/marks.txt"])
        blocked = self.cli("BLOCKED", "check").out
        self.assertIn("`--accept` is not enough", blocked)
        results.write_text(marks(steady="e", changed=74)["app/marks.txt"])
        outage = self.cli("", "check").err
        self.assertIn("`--accept` does not help", outage)
        self.assertNotIn("label", blocked + outage)

    def test_an_accepted_one_lists_what_was_given_up(self):
        for lang, heading in (("en", "ACCEPTED\n"), ("zh", "ACCEPTED 已接受\n")):
            shown = self.comment("accepted", marks(steady="0", changed=2), [LABEL], lang=lang)
            self.assertRegex(shown, rf"(?s){heading}.*`{LABEL}`.*`c1`.*`c2`")

    def test_a_labelled_critical_break_is_not_shown_as_the_baselines(self):
        shown = self.comment("blocked", marks(safety="0"), [LABEL])
        self.assertEqual(re.findall(r".*✗ failed", shown), ["This change: ✗ failed"])
        self.assertNotIn("Baseline", shown)

    def test_a_change_to_the_rules_is_previewed_without_a_second_verdict(self):
        stricter = rules(STARTER + "[slices.chat]\nmax_regressions = 0", baseline_runs=5)
        shown = self.comment("pass", stricter | marks(flaky=" chat:0" * 5))
        self.assertIn("It would then be blocked.", shown)
        self.assertIn("| `slices.chat.max_regressions` | not set | `0` |", shown)

    def test_an_error_names_a_file_by_where_it_came_from(self):
        self.assertIn("--> [run 1/1] results.csv", self.comment("error", marks(flaky=" x")))
        self.push(rules(STARTER + "max_eror_rate = 1"))
        shown = self.comment("error", rules(STARTER, baseline_runs=5))
        self.assertRegex(shown, r"(?s)--> \[\w{12}\] evals/rules\.toml.*add the label")


class WithLongIds(CommentTest):
    def test_a_block_by_many_rules_stays_under_150_words_and_folds_the_rest(self):
        def rows(passed):
            question = "can I return a bike that I have had for a day or two " * 5
            lines = [f"{n} {question},{passed or n > 30},{question * 3}" for n in range(60)]
            return {"app/rows.csv": "\n".join(["id,passed,output", *lines])}

        limits = "[overall]\nmax_drop = 0\nmax_regressions = 0\nmin_pass_rate = 0.9"
        self.push(rules(limits, command='cp app/rows.csv "$EVAL_OUT"') | rows(True))
        self.cli("RECORDED", "record")
        self.assertIn("Next:", self.comment("blocked", rows(False)))
        body = self.github.comments[-1]["body"]
        self.assertRegex(body, "(?s)More about what failed.*#### .*#### .*#### ")


class AQuestion(CommentTest):
    def test_is_answered_by_pasting_the_setting_that_it_offers(self):
        def rows(state):
            return {
                "app/rows.csv": f"id,passed,judge status\na,true,ok\nb,false,{state}\nc,false,ok"
            }

        table = rules(command='cp app/rows.csv "$EVAL_OUT"')
        self.push(table | rows("ok"))
        self.cli("RECORDED", "record")
        self.push(rules("[cases]\nmax_error_rate = 0.1", command='cp app/rows.csv "$EVAL_OUT"'))
        table = {RULES: (self.work / RULES).read_text()}
        shown = self.comment("error", rows("timeout"))
        yes, no = re.findall(r"`\[fields\] ([^`]+)`", shown)
        for setting, verdict, fragment in ((yes, "error", "max_error_rate"), (no, "pass", "PASS")):
            self.push({RULES: f"{table[RULES]}[fields]\n{setting}"})
            self.assertIn(fragment, self.comment(verdict, rows("timeout")))
