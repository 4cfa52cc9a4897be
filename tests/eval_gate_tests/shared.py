"""What the tests of several modules share."""

from eval_gate.baselines.alarm import raise_alarms
from eval_gate.baselines.history import (
    CaseCounts,
    History,
    Observation,
    history_bytes,
    read_history,
)
from eval_report.base.sentences import say


class Branch:
    """A history that goes through its file at each recording, as on the branch."""

    def __init__(self, critical=(), min_share=1, has_alpha=False):
        self.critical, self.min_share, self.has_alpha = critical, min_share, has_alpha
        self.history = History()
        self.count = 0

    def record(self, marks):
        """Each word is a case's trials: 1 passed, 0 failed, e errored. Give the alarms."""
        cases = [
            CaseCounts(
                f"c{n}",
                n in self.critical,
                "f",
                own.count("1"),
                len(own) - own.count("e"),
            )
            for n, own in enumerate(marks.split())
        ]
        self.history = read_history(history_bytes(self.history))
        self.history.append(Observation(commit=f"k{self.count}", grader="g", cases=cases))
        self.count += 1
        alarms = raise_alarms(self.history, cases, self.min_share, has_alpha=self.has_alpha)
        return "\n".join(say(alarm, "en") for alarm in alarms)

    def raised(self, *recordings):
        return [bool(self.record(marks)) for marks in recordings]

    def sample(self, rng, model, trials=5):
        words = ["".join(str(int(rng.random() < p)) for _ in range(trials)) for p in model]
        return self.record(" ".join(words))
