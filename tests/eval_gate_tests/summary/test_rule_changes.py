"""Listing what differs between two rules files."""

from support import GateTest

from eval_gate.summary import rule_changes


class RuleChanges(GateTest):
    def changes(self, old, new):
        folder = self.scratch()
        paths = [str(self.write(folder / name, text)) for name, text in (("a", old), ("b", new))]
        return rule_changes.rule_changes(*paths)

    def test_values_are_given_as_written(self):
        old = '[overall]\nmax_drop = 0.10\nalpha = 0.05\n[scores."时延 ms"]\nmax_worsening = "10%"'
        new = "[overall]\nmax_drop = 1e-3\nalpha = 0.050\n[cases]\nallow_added = true"
        expected = [
            ("overall.max_drop", "0.10", "1e-3"),
            ('scores."时延 ms".max_worsening', '"10%"', None),
            ("cases.allow_added", None, "true"),
        ]
        self.assertEqual(self.changes(old, new), expected)

    def test_a_waiver_is_known_by_its_case(self):
        waiver = '[[waivers]]\nid = "{}"\nexpires = 2027-01-{}\n'.format
        old = waiver("a", 10) + waiver("b", 10)
        new = waiver("b", 31) + waiver("a", 10) + waiver("a", 20)
        expected = [
            ("waivers.b.expires", "2027-01-10", "2027-01-31"),
            ('waivers."a+".expires', None, "2027-01-20"),
        ]
        self.assertEqual(self.changes(old, new), expected)

    def test_one_item_dropped_from_a_long_list_is_shown(self):
        ids = [f"case-{number}" for number in range(100)]
        changes = self.changes(f"ids = {ids}", f"ids = {ids[:50] + ids[51:]}")
        self.assertEqual(changes, [("ids", '[…, "case-50"]', "[…]")])

    def test_comments_and_line_ends_are_no_change_and_broken_toml_has_no_list(self):
        self.assertEqual(self.changes("a = 1\n", "\ufeff# why\r\na = 1\r\n"), [])
        self.assertIsNone(self.changes("a = 1", "a ="))
