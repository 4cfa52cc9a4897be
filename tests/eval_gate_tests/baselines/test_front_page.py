"""The pictures in the baseline branch's README."""

from xml.etree import ElementTree

from support import GateTest

from eval_gate.baselines import front_page
from eval_gate_tests.shared import Branch


class Picture(GateTest):
    def test_there_is_none_while_every_case_passes_and_a_long_one_is_cut(self):
        branch = Branch()
        branch.record("1 " * 300)
        self.assertIsNone(front_page.picture(branch.history, "en"))
        branch.record("0 " * 250 + "1 " * 50)
        drawn = ElementTree.fromstring(front_page.picture(branch.history, "en"))
        self.assertEqual(len(drawn.findall("{*}g")), front_page.DRAWN_CASES)
        self.assertIn("and 150 more", drawn.findall("{*}text")[-1].text)
