"""Gates strings of marks under the steady rule, as native runs or as CSV rows."""

from support import GateTest, run, suite

NO_OTHER_RULE = "[overall]\nmax_drop = 1\n"
ALPHA = NO_OTHER_RULE + "[steady]\nalpha = 0.02\n"


def failures(count):
    return NO_OTHER_RULE + f"[steady]\nfailures = {count}\n"


def attempts(name="new", **cases):
    """Return a native run of some cases: attempts(c1="01") is a failure and a pass of c1."""
    whole = run(" ".join(cases.values()) + " ", name)
    ids = [case_id for case_id, marks in cases.items() for _ in marks]
    for result, case_id in zip(whole["results"], ids, strict=True):
        result["id"] = case_id
    return whole


def as_csv(native):
    """Write a native run as CSV. Its name is a column, so that two runs differ in bytes."""
    rows = ["id,trial,passed,error,note"]
    for result in native["results"]:
        trial, error = result.get("trial", 0), result.get("error", "")
        rows.append(f"{result['id']},{trial},{result['passed']},{error},{native['run']}")
    return "\n".join(rows) + "\n"


class SteadyTest(GateTest):
    """A subclass that sets `rows` runs the same tests on CSV files, without a suite."""

    rows = False

    def content(self, made):
        return as_csv(made) if self.rows and isinstance(made, dict) else made

    def rerun_flags(self, *reruns):
        folder = self.scratch()
        files = [
            self.write(folder / f"rerun{number}", self.content(rerun))
            for number, rerun in enumerate(reruns)
        ]
        return ["--rerun", *files] if files else []

    def steady(self, baseline, candidate, rules=ALPHA, *reruns, flags=()):
        """Each side has one word of marks for each case, and each rerun is a file of its own."""
        cases = None if self.rows else suite(len(candidate.split()))
        old, new = run(f"{baseline} ", "old"), run(f"{candidate} ", "new")
        flags = [*flags, *self.rerun_flags(*reruns)]
        return self.gate(cases, self.content(old), self.content(new), rules, *flags)

    def assertStates(self, outcome, broken=(), suspects=(), cleared=()):
        found = outcome.report["gate"]["steady"]
        self.assertEqual(
            (found["broken"], found["suspects"], found["cleared"]),
            (list(broken), list(suspects), list(cleared)),
        )

    def assertCounts(self, outcome, **counts):
        found = outcome.report["gate"]["steady"]
        self.assertEqual({key: found[key] for key in counts}, counts)

    def suspects_file(self, outcome):
        path = outcome.folder / "suspects.txt"
        return path.read_bytes().decode() if path.exists() else None
