"""The question of which field is the ID."""

from gate.rows_support import RowsTest, fields, table

YES_NO = [True, False]
BOTH, FIRST = [True, True], [True, False]
QUESTIONS = ["Why?", "How?"]


class Choices(RowsTest):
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
        self.assertRefused(refusal, "id=area`: 2 IDs in 3 rows, of which 2 are in both runs")
        self.assertEqual(self.offer(refusal), "")

    def test_an_offer_replaces_the_flags_that_failed(self):
        old, new = (table(trace=own, ticket="ab", passed=[True] * 2) for own in ("pq", "rs"))
        for flags in (fields("id=trace"), ["--field", "id=trace", "--field", "id=ticket"]):
            self.assertEqual(self.ids(self.paste(self.compare(old, new, *flags))), ["a", "b"])

    def test_rows_are_never_paired_by_their_place(self):
        for text in ("passed,f1\ntrue,1\nfalse,0\n", ",passed,f1\n0,true,1\n1,false,0\n"):
            self.assertRefused(self.read(text), "No field names the cases", "--field id=")

    def test_an_unusual_name_is_offered(self):
        old, new = (table(ticket="ab", passed=passed) for passed in (BOTH, FIRST))
        self.assertRegressed(self.paste(self.compare(old, new)), "b")

    def test_ids_that_are_new_on_each_run_lead_to_an_offer_of_the_input(self):
        old = table(id=["7f", "3c"], question=QUESTIONS, passed=BOTH)
        new = table(id=["e1", "b9"], question=QUESTIONS, passed=FIRST)
        refusal = self.compare(old, new)
        self.assertRefused(refusal, "no value of `id` in common", "`question`")
        self.assertRegressed(self.paste(refusal), "How?")
