"""With --repeats, each run may be several files."""

from support import Shards

from gate.tool_files import DROP, ToolTest, inspect_log


def folder(marks):
    """Return one run's logs: task t has the samples a and b, and task u has c and d."""
    return [
        inspect_log(*marks[:2], ids="ab", inputs="AB", eval={"task": "t"}),
        inspect_log(*marks[2:], ids="cd", inputs="CD", eval={"task": "u"}),
    ]


class RepeatsOfShards(ToolTest):
    def repeats(self, old, new):
        return self.pair(Shards(old), Shards(new), None, "--repeats")

    def test_a_candidate_of_shards_is_compared_with_repeats_of_shards(self):
        outcome = self.repeats(folder("CCCC") + folder("CCCI") + folder("CCCC"), folder("CICC"))
        self.assertVerdict(outcome, DROP)
        trials = [len(case["baseline"]["trials"]) for case in outcome.report["cases"]]
        self.assertEqual(trials, [3, 3, 3, 3])

    def test_cases_have_the_ids_that_they_have_without_repeats(self):
        outcome = self.repeats(folder("CCCC") * 2, folder("CICC"))
        self.assertEqual(outcome.changed("regressed"), ["b | t"])

    def test_reruns_may_be_one_file_for_each_task(self):
        old, new = Shards(folder("CCCC") * 5), Shards(folder("CICI"))
        logs = [log | {"version": 2} for log in folder("CCCI") * 2]  # not the baseline's bytes
        files = [self.write(self.scratch() / "rerun.json", log) for log in logs]
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 3"
        outcome = self.pair(old, new, rules, "--repeats", "--rerun", *files)
        self.assertVerdict(outcome, "steady")
        self.assertEqual(outcome.report["gate"]["steady"]["broken"], ["d | u"])

    def test_a_repeat_that_lost_a_shard_is_refused_on_either_side(self):
        short = folder("CCCC") + folder("CCII")[:1]
        for old, new in ((short, folder("CCCC")), (folder("CCCC"), short)):
            self.assertRefused(self.repeats(old, new), "A repeat lacks cases", "lost shard")

    def test_a_candidate_that_lost_a_shard_is_refused(self):
        outcome = self.repeats(folder("CCCC") * 2, folder("CCCC")[:1])
        self.assertRefused(outcome, "only the baseline has")

    def test_shards_of_two_models_are_not_one_run(self):
        new = folder("CCCC")
        new[0]["eval"]["model"], new[1]["eval"]["model"] = "small", "large"
        self.assertRefused(self.repeats(folder("CCCC") * 2, new), "`run` is `large`")


class SettingsOfShards(ToolTest):
    def shards(self, second_prompt):
        header = "id,passed,prompt_version\n"
        return [f"{header}a,true,faq-1\n", f"{header}b,true,{second_prompt}\n"]

    def test_each_shard_may_have_its_own_prompt_but_its_repeats_may_not(self):
        run = self.shards("tools-3")
        self.assertVerdict(self.pair(Shards(run * 2), Shards(run), None, "--repeats"))
        mixed = Shards(run + self.shards("tools-4"))
        self.assertRefused(self.pair(mixed, Shards(run), None, "--repeats"), "`tools-4`")
