"""What a table says about its grader and its settings."""

from support import lines

from gate.rows_support import HALF, RowsTest, fields, graded, table

BOTH = [True, True]


class Grader(RowsTest):
    def test_a_rerun_in_which_no_judge_spoke_needs_no_grader(self):
        old, new = (table(id="ab", passed=own, judge="xx") for own in (BOTH, [False, True]))
        rerun = self.write(self.scratch() / "rerun", table(id="a", passed=[False], error=["boom"]))
        outcome = self.compare(
            old, new, *fields("grader=judge"), "--rerun", rerun, rules="[cases]\nretries = 1"
        )
        self.assertRegressed(outcome, "a")

    def test_a_threshold_for_each_case_names_no_grader(self):
        old, new = (
            table(id="ab", tone_result=BOTH, tone_threshold=own) for own in ([1, 2], [2, 3])
        )
        flags = fields("passed=tone_result", "ignore=tone_threshold")
        self.assertVerdict(self.compare(old, new, *flags))

    def test_the_grader_is_a_field_or_a_key_beside_the_rows(self):
        for path, shape in {
            "who": lambda who: table(id="a", passed=[True], who=[who]),
            "meta.who": lambda who: {"meta": {"who": who}, "rows": graded("1")},
            "Who": lambda who: f"Who,{who}\n\nid,question,passed\na,Why?,true",
            "by": lambda who: lines({"by": who}, *graded("11")),
        }.items():
            with self.subTest(path):
                flags = fields(f"grader={path}")
                self.assertVerdict(self.compare(shape("x"), shape("x"), *flags))
                self.assertRefused(self.compare(shape("x"), shape("y"), *flags), "`grader`")
        self.assertRefused(self.read(graded("1"), *fields("grader=who")), "no field `who`")

    def test_the_grader_counts_when_a_score_decides(self):
        old, new = (table(id="a", score=[1], who=[who]) for who in "xy")
        self.assertRefused(self.compare(old, new, *HALF, *fields("grader=who")), "`grader`")


class Setup(RowsTest):
    def test_what_is_constant_and_differs_is_shown_as_changed(self):
        old, new = (
            {
                "api_key": f"sk-{name}",
                "rows": table(id="ab", passed=[True] * 2, tag_line=[name] * 2),
            }
            for name in ("brisk", "gentle")
        )
        page = self.compare(old, new).text("html")
        self.assertRegex(page, "(?s)What changed.*tag_line.*brisk.*gentle")
        self.assertNotIn("sk-", page)
