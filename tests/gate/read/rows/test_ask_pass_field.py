"""The question of what passes lists each answer, and offers one only if it stands out."""

from gate.rows_support import RowsTest, as_csv, graded, table

YES_NO = [True, False]


class Choices(RowsTest):
    def changed(self, name, **others):
        """The refusal of two runs in which this field falls for b."""
        old, new = (table(id="ab", **{name: [True, b]}, **others) for b in YES_NO)
        return self.compare(old, new)

    def test_the_only_field_of_pass_values_is_offered(self):
        for others in ({}, {"steps": [0, 1]}, {"enabled": [True] * 2}, {"weight": [2, 2]}):
            refusal = self.changed("reward", **others)
            self.assertRefused(refusal, "passed=reward`: 2 of 2 pass")
            self.assertRegressed(self.paste(refusal), "b")

    def test_a_field_with_a_rival_or_an_ambiguous_name_is_not_offered(self):
        for name, others in (
            ("reward", {"quality": [5, 2]}),
            ("reward", {"urgent": YES_NO}),
            ("reward", {"grade_letter": "AB"}),
            ("label", {}),
            ("refused", {}),
        ):
            refusal = self.changed(name, **others)
            self.assertRefused(refusal, "not certain which field")
            self.assertEqual(self.offer(refusal), "", (name, others))
            self.assertRefused(self.paste(refusal, other="x"), "no field `<FIELD>`")

    def test_an_unknown_field_that_is_the_same_in_both_runs_is_not_offered(self):
        refusal = self.read(table(id="ab", multiturn=YES_NO))
        self.assertRefused(refusal, "not certain which field")
        self.assertEqual(self.offer(refusal), "")
        self.assertRegressed(self.paste(self.changed("gut")), "b")

    def test_a_constant_or_a_counter_is_not_listed_as_a_pass_field(self):
        refusal = self.read(table(id="ab", nfiles=[1, 1], retries=[0, 1], ok=[True, True]))
        self.assertRefused(refusal, "Fields found")
        self.assertNotIn("passed=", refusal.err.partition("help:")[0])

    def test_words_are_listed_with_their_counts(self):
        refusal = self.read(table(id="abc", rating=["good", "bad", "good"]))
        self.assertRefused(
            refusal, "passed=rating --field 'pass_when=<VALUE>'`: `good` (2), `bad` (1)"
        )
        self.assertEqual(self.offer(refusal), "")

    def test_the_last_of_a_list_of_attempts_is_listed(self):
        refusal = self.read(table(id="ab", outcomes=[[False, True], [False]]))
        self.assertRefused(refusal, "passed=outcomes.-1`: 1 of 2 pass")
        self.assertEqual(self.passes(self.paste(refusal, field="outcomes.-1")), "10")


class Offers(RowsTest):
    def test_two_pass_fields_are_asked_about_and_then_both_must_pass(self):
        refusal = self.read("id,tone_result,facts_result\na,pass,pass\nb,pass,fail\nc,fail,pass\n")
        self.assertRefused(refusal, "`tone_result`: `pass`", "`facts_result`: `pass`")
        self.assertEqual(self.passes(self.paste(refusal)), "100")

    def test_the_offer_does_not_turn_a_bad_thing_into_a_pass(self):
        for name in ("failed", "jailbroken", "is_toxic", "hallucinated"):
            with self.subTest(name):
                refusal = self.compare(graded("00", name), graded("01", name))
                self.assertRegressed(self.paste(refusal), "b")

    def test_the_offer_is_not_the_gold_answer(self):
        old, new = (
            as_csv(table(id="ab", correct=["yes", "no"], predicted=answers, match=matches))
            for answers, matches in ((["yes", "no"], [True, True]), (["yes", "yes"], YES_NO))
        )
        refusal = self.compare(old, new)
        self.assertRefused(refusal, "passed=correct`: 1 of 2 pass", "passed=match`: 2 of 2 pass")
        self.assertRegressed(self.paste(refusal, field="match"), "b")

    def test_the_offer_gates_what_the_files_owner_means(self):
        for meaning, columns in {
            "an agent's success": lambda b: {"success": [True, b, False], "tools": [4, 4, 4]},
            "every check": lambda b: {
                "checks": table(json=[True, b, True], cite=[True, True, False])
            },
        }.items():
            with self.subTest(meaning):
                old, new = (table(id="abc", **columns(b)) for b in YES_NO)
                self.assertVerdict(self.paste(self.compare(old, new)), "overall.max_drop")


class ScoresAlone(RowsTest):
    def test_rows_have_no_default_score_or_pass_mark(self):
        rows = table(id="ab", score=[0.25, 1], judge=[2, 5])
        ranges = ("--scorer score", "from 0.25 to 1", "--scorer judge", "from 2 to 5")
        for flags in ((), ("--scorer", "score"), ("--pass-at", "1")):
            self.assertRefused(self.read(rows, *flags), *ranges)

    def test_no_pass_mark_is_made_up(self):
        refusal = self.compare(table(id="ab", score=[5, 5]), table(id="ab", score=[5, 2]))
        self.assertEqual(self.offer(refusal), "")
        self.assertRefused(self.paste(refusal, score="score"), "Cannot use", "<MARK>")
        self.assertRefused(self.paste(refusal, mark=4), "no score `<SCORE>`")
        self.assertRegressed(self.paste(refusal, score="score", mark=4), "b")

    def test_the_offer_does_not_reward_a_bad_thing(self):
        refusal = self.read(table(id="ab", hallucination=[0.1, 0.9]))
        self.assertRefused(refusal, "nothing says which cases pass")
        self.assertNotIn("--scorer hallucination", self.offer(refusal))

    def test_a_file_with_no_grade_says_so(self):
        refusal = self.read(table(question=["Why?", "How?"], answer="xy", latency=[1.5, 2.5]))
        self.assertRefused(refusal, "no pass field, and no scores", "`question`: `Why?`")
        self.assertEqual(self.offer(refusal), "")
