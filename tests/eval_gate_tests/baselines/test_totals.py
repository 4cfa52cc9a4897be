"""The totals of recorded runs."""

from xml.etree import ElementTree

from support import GateTest

from eval_gate.baselines import front_page, totals


def run_of(passed, commit="abc"):
    return totals.Totals(
        commit=commit, time="", cases=400, trials=1, results=400, passed=passed, errors=0, skips=0
    )


class Totals(GateTest):
    def test_damaged_lines_are_passed_over_and_later_fields_ignored(self):
        line = totals.with_totals(b"", run_of(3), set())
        data = b'<<<<<<<\n[]\n{"commit": "x"}\n' + line.replace(b"{", b'{"later": 1, ') + line
        self.assertEqual(totals.read_totals(data), [run_of(3), run_of(3)])

    def test_the_chart_has_a_point_for_each_run_and_a_better_run_is_higher(self):
        for counts, heights in (([400], [20]), ([0], [180]), ([400, 360, 320], [20, 100, 180])):
            chart = ElementTree.fromstring(front_page.chart([run_of(count) for count in counts]))
            points = chart.findall("{*}circle")
            self.assertEqual([float(point.get("cy")) for point in points], heights)
