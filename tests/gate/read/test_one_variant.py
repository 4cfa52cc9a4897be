"""The repeats and reruns of a run must be of one model and one set of settings."""

from support import Shards, run, suite

from gate.rows_support import RowsTest, fields, graded

STEADY = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"


class OneVariant(RowsTest):
    def test_repeats_and_reruns_must_be_of_one_model(self):
        def of(model, marks):
            return [row | {"model": model} for row in graded(marks)]

        new = Shards([of("b", "10"), of("c", "11")])
        self.assertRefused(self.compare(of("a", "10"), new, "--repeats"), "`model` is `c`", "`b`")
        self.assertVerdict(self.compare(of("a", "10"), new, "--repeats", *fields("ignore=model")))
        for model, code in (("b", 0), ("a", 2)):
            rerun = self.write(self.scratch() / "rerun", of(model, "11")[1:])
            outcome = self.compare(of("a", "11"), of("b", "10"), "--rerun", rerun, rules=STEADY)
            self.assertExit(outcome, code, "`model` is `a`")

    def test_a_native_rerun_must_name_the_candidates_settings(self):
        settings = {"model": "m", "params": {"a": 1, "b": 2}, "system_sha256": "s", "at": 1}
        new = run("10") | {"metadata": settings}
        for change, code in (
            ({"at": 2, "partial": True, "params": {"b": 2, "a": 1}}, 0),
            ({"model": "n"}, 2),
            ({"params": {}}, 2),
            ({"system_sha256": None}, 2),
        ):
            rerun = self.write(
                self.scratch() / "rerun", run("11") | {"metadata": settings | change}
            )
            outcome = self.gate(suite(), run(name="old"), new, STEADY, "--rerun", rerun)
            self.assertExit(outcome, code, f"`{next(iter(change))}` is")

    def test_two_candidates_are_not_just_told_to_be_repeats(self):
        refusal = self.compare(graded("11"), Shards([graded("10"), graded("11")]))
        self.assertRefused(refusal, "different setups, gate each on its own")
