"""A question lists what each answer gives, and offers a command only if one answer stands out."""

from support import lines

from gate.rows_support import RowsTest, as_csv, fields, graded, table

YES_NO = [True, False]


class Verdicts(RowsTest):
    def changed(self, name, **others):
        """The refusal of two runs in which this field falls for b."""
        old, new = (table(id="ab", **{name: [True, b]}, **others) for b in YES_NO)
        return self.compare(old, new)

    def test_a_lone_field_of_labels_stands_out(self):
        for others in ({}, {"steps": [0, 1]}, {"enabled": [True] * 2}, {"weight": [2, 2]}):
            refusal = self.changed("reward", **others)
            self.assertRefused(refusal, "passed=reward`: 2 of 2 pass")
            self.assertRegressed(self.paste(refusal), "b")

    def test_it_does_not_beside_a_rival_or_under_a_name_that_may_mean_something_else(self):
        for name, others in (
            ("reward", {"quality": [5, 2]}),
            ("reward", {"urgent": YES_NO}),
            ("reward", {"grade_letter": "AB"}),
            ("label", {}),
            ("refused", {}),
        ):
            refusal = self.changed(name, **others)
            self.assertEqual(self.offer(refusal), "", (name, others))
            self.assertRefused(self.paste(refusal, other="x"), "no field `<FIELD>`")

    def test_nor_if_its_name_is_unknown_and_it_is_the_same_in_both_runs(self):
        self.assertEqual(self.offer(self.read(table(id="ab", multiturn=YES_NO))), "")
        self.assertRegressed(self.paste(self.changed("gut")), "b")

    def test_a_constant_or_a_counter_is_no_verdict(self):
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

    def test_a_header_may_hold_a_line_break_or_start_with_a_dash(self):
        for name in ("all\ngood", "-good"):
            old, new = (as_csv(table(id="ab", **{name: [True, b]})) for b in YES_NO)
            self.assertRegressed(self.paste(self.compare(old, new)), "b")
        self.assertRefused(self.read("id,-log p\na,2\nb,3"), "`--scorer='-log p' --pass-at")

    def test_in_chinese(self):
        refusal = self.read(table(id="ab", 得分=[2, 3]), "--lang=zh")
        self.assertRefused(refusal, "各选项的结果", "2 至 3", "填写后运行: ")


class Ids(RowsTest):
    def test_the_judges_words_a_grade_and_a_measure_are_no_id(self):
        others = {"comment": "xy", "评语": "xy", "rating": "AB", "ms": [3, 4], "reply": "pq"}
        old = table(**others, ticket="ab", passed=[True, True])
        new = table(**others | {"reply": "pr"}, ticket="ab", passed=YES_NO)
        refusal = self.compare(old, new)
        for name in ("comment", "评语", "rating", "ms"):
            self.assertNotIn(f"id={name}", refusal.err)
        self.assertRegressed(self.paste(refusal), "b")

    def test_a_group_is_listed_and_not_offered(self):
        refusal = self.read(table(area="xxy", passed=[True] * 3))
        self.assertRefused(refusal, "id=area`: 2 IDs in 3 rows, and 2 in both runs")
        self.assertEqual(self.offer(refusal), "")

    def test_an_offer_replaces_the_flags_that_failed(self):
        old, new = (table(trace=own, ticket="ab", passed=[True] * 2) for own in ("pq", "rs"))
        for flags in (fields("id=trace"), ["--field", "id=trace", "--field", "id=ticket"]):
            self.assertEqual(self.ids(self.paste(self.compare(old, new, *flags))), ["a", "b"])

    def test_rows_that_only_the_candidate_has_twice_are_not_offered_as_trials(self):
        refusal = self.compare(graded("10"), graded("11") + graded("00"))
        self.assertRefused(refusal, "`--repeats`: 2 cases of 2 trials")
        self.assertEqual(self.offer(refusal), "")

    def test_runs_are_listed_as_runs_and_as_trials(self):
        refusal = self.read(table(id="abab", run_id="xxyy", passed=[True] * 4))
        self.assertRefused(refusal, "run_id=<VALUE>", "one run, of `x`, `y`")
        self.assertEqual(self.report(self.paste(refusal))["runs"]["baseline"]["trials"], 2)

    def test_an_errored_row_is_no_other_kind_of_event(self):
        rows = table(id="aab", status=["error", "ok", "ok"], passed=[None, True, True])
        self.assertNotIn("where status=ok", self.read(rows).err)


class FilesThatCannotBeGated(RowsTest):
    def test_lists_of_ids(self):
        refusal = self.read({"total": 2, "resolved": ["a"], "unresolved": ["b"], "errors": []})
        self.assertRefused(refusal, "lists only IDs", "`resolved`, `unresolved`")
        self.assertRefused(self.read({"tags": ["x"], "results": []}), "no cases")

    def test_lists_of_failures(self):
        for row in ({"passed": False}, {"valid": False}, {"error": "wrong"}):
            old, new = (lines(*({"id": name} | row for name in names)) for names in ("ab", "abc"))
            outcome = self.compare(old, new, rules="[cases]\nallow_added = true")
            self.assertRefused(outcome, "only failures")
        self.assertVerdict(self.read(graded("00")))
        self.assertVerdict(self.compare(graded("00"), graded("001"), rules="[cases]\nmax_new = 1"))


class Suspects(RowsTest):
    def test_those_named_by_their_input_come_with_the_flag_for_the_files_own_ids(self):
        old, new = (table(no=[1, 2], question=["x" * 99, "y"], passed=[b, True]) for b in YES_NO)
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        self.assertIn("`--field id=no`", self.compare(old, new, rules=rules).out)
        outcome = self.compare(old, new, *fields("id=no"), rules=rules)
        self.assertEqual((outcome.folder / "suspects.txt").read_text("utf-8"), "1\n")
        self.assertNotIn("--field", outcome.out)
