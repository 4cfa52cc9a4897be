"""What a path means, on disk and in the base commit."""

import shutil

from action_support import BASELINE, CANDIDATE, RULES, Link

from with_git.shared import GOOD, WORSE, PathTest


def shard(case_id):
    return GOOD | {"results": [row for row in GOOD["results"] if row["id"] == case_id]}


class Patterns(PathTest):
    def test_globs_and_folders_mean_the_same_with_from_base_on_and_off(self):
        files = {
            "runs/a.json": shard("c0"),
            "runs/b.json": shard("c1"),
            "runs/deep/c.json": shard("c2"),
            "runs/.gitkeep": "",
            "runs/.cache/d.json": shard("c0"),
        }
        self.push(files)
        request = self.propose({})
        patterns = ["runs", "runs/", "runs/**", "./runs/**/*.json", "runs/*\nruns/*/[c].jso?"]
        for pattern in patterns:
            for switch in ("true", "false"):
                with self.subTest(pattern, from_base=switch):
                    step = self.expect("pass", request, baseline=pattern, from_base=switch)
                    inputs = step.report["inputs"]
                    names = [item["file"] for item in inputs if item["role"] == "baseline"]
                    self.assertEqual(names, ["a.json", "b.json", "c.json"])

    def test_a_name_that_looks_like_a_glob_or_a_flag_is_a_name(self):
        self.push({"-run[1].json": GOOD, "-run1.json": WORSE})
        request = self.propose({CANDIDATE: WORSE})
        for switch in ("true", "false"):
            self.expect("blocked", request, baseline="-run[1].json", from_base=switch)

    def test_two_rules_files_are_refused(self):
        self.push({"evals/more.toml": "[overall]\nmax_drop = 0.5"})
        request = self.propose({})
        self.expect(
            "error", request, "`rules` has several lines", rules=f"{RULES}\nevals/more.toml"
        )
        self.expect("error", request, "several files match", rules="evals/*.toml")

    def test_one_committed_file_can_be_both_sides(self):
        self.expect("pass", self.propose({}), baseline=CANDIDATE)
        self.expect("blocked", self.propose({CANDIDATE: WORSE}), baseline=CANDIDATE)

    def test_a_file_outside_the_checkout_is_not_compared_with_itself(self):
        path = str(self.write(self.home / "run.json", GOOD))
        self.expect("error", self.propose({}), "twice", baseline=path, candidate=path)

    def test_what_the_base_lacks_is_a_warning_at_the_top(self):
        step = self.expect("pass", self.propose({"other.json": GOOD}), baseline="other.json")
        self.assertRegex(step.summary, r"\A> \[!WARNING\]\n> The base commit lacks the baseline")
        self.assertIn("::warning", step.log)


class Links(PathTest):
    def test_a_linked_file_is_read_where_the_base_points(self):
        self.push({"latest.json": Link(BASELINE)})
        self.expect("blocked", self.lower_the_bar(), "from the base commit", baseline="latest.json")
        turned = self.propose(
            {CANDIDATE: WORSE, "low.json": WORSE, "latest.json": Link("low.json")}
        )
        step = self.expect("blocked", turned, baseline="latest.json")
        self.assertIn("latest.json", [item["file"] for item in step.report["inputs"]])

    def test_a_linked_folder(self):
        self.push({"app/data": Link("../evals")})
        self.expect("blocked", self.lower_the_bar(), baseline="app/data/old*.json")

    def test_a_folder_that_the_pull_request_turns_into_a_link(self):
        self.push({"runs/old.json": GOOD})
        shutil.rmtree(self.work / "runs")
        request = self.propose({CANDIDATE: WORSE, "low/old.json": WORSE, "runs": Link("low")})
        self.expect("blocked", request, baseline="runs/old.json")

    def test_an_absolute_path_through_a_linked_workspace(self):
        request = self.lower_the_bar()
        link = self.home / "linked"
        link.symlink_to(self.check_out(request))
        self.expect("blocked", request, workspace=link, baseline=str(link / BASELINE))

    def test_a_link_to_nothing_and_a_loop_are_refused_by_name(self):
        self.push({"gone": Link("made-later"), "loop": Link("loop")})
        request = self.lower_the_bar("made-later/old.json")
        self.expect("error", request, "`gone` is a link", baseline="gone/old.json")
        self.expect("error", request, "`loop` is a link", baseline="loop")

    def test_a_link_back_up_does_not_repeat_a_file(self):
        self.push({"runs/old.json": GOOD, "runs/again": Link(".")})
        self.expect("pass", self.propose({}), baseline="runs/**/*.json")
