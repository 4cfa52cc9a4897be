"""`eval-gate init`, with scripts and stand-ins. tests/real_tools has the tools themselves."""

import json
import re
import shlex
import tomllib

from action_support import RULES, digests, git
from support import FIXTURES, ROOT

from with_git.cli.init_support import InitTest

ROWS = "id,passed\na,true\nb,true\nc,false\n"
SCORES = "id,faithfulness\na,0.9\nb,0.95\nc,0.4\n"
INIT = "eval-gate init --command 'sh evaluate.sh' --output results.csv"
WORKFLOWS = [".github/workflows/eval-check.yml", ".github/workflows/eval-record.yml"]


class NewTeam(InitTest):
    def setUp(self):
        super().setUp()
        self.log = self.write(self.home / "runs", "")
        script = f'echo run >> {self.log}\ncp rows.csv "$EVAL_OUT"\n'
        self.commit({"evaluate.sh": script, "rows.csv": ROWS})

    @property
    def runs(self):
        return len(self.log.read_text().splitlines())

    def rules(self, path=RULES):
        return tomllib.loads((self.work / path).read_text("utf-8"))

    def new_files(self):
        return git(self.work, "ls-files", "--others").splitlines()

    def add_tool(self, name, sample):
        """Stand in for a tool: note the arguments, and write a file that the real one wrote."""
        note = f"import json, sys; json.dump(sys.argv[1:], open('{self.home}/arguments', 'w'))"
        copy = f'cp {ROOT / "tests/formats" / sample} "$EVAL_OUT"'
        self.add_program(name, f'echo run >> {self.log}\npython -c "{note}" "$@"\n{copy}')


class Files(NewTeam):
    def test_it_runs_twice_and_only_adds_the_rules_and_two_workflows(self):
        head = git(self.work, "rev-parse", "HEAD")
        self.assertExits(0, INIT, "Cases: 3,", "4 of 6", "`[critical]`", "`eval-gate record`")
        self.assertEqual((self.runs, self.new_files()), (2, [*WORKFLOWS, RULES]))
        self.assertEqual(git(self.work, "rev-parse", "HEAD"), head)
        self.assertEqual(git(self.origin, "branch"), "")
        rules = self.rules()
        self.assertEqual(
            rules["run"], {"command": "sh evaluate.sh", "output": "results.csv", "baseline_runs": 5}
        )
        self.assertEqual(rules["cases"], {"retries": 2, "may_change": True})
        self.assertEqual((list(rules["overall"]), list(rules["steady"])), (["alpha"], ["alpha"]))

    def test_an_existing_file_is_refused_before_anything_runs(self):
        for name, advice in ((RULES, "`--rules`"), (WORKFLOWS[0], "`--ci none`")):
            self.put(self.work, {name: "mine"})
            before = digests(self.work)
            self.assertExits(2, INIT, name, "overwrites nothing", advice)
            self.assertEqual((self.runs, digests(self.work)), (0, before))
            self.put(self.work, {name: None})

    def test_the_docs_show_the_workflows_that_it_writes(self):
        self.assertExits(0, INIT.replace("sh ", "python -V; sh "), "`OWNER`", MODEL_API_KEY="x")
        written = [self.workflow("record"), self.workflow("check")]
        names = ("eval-record.yml", "eval-check.yml")
        shown = [(FIXTURES / "workflows" / name).read_text("utf-8") for name in names]
        for own, documented in zip(written, shown, strict=True):
            self.assertEqual(re.sub(r'"3\.\d+"', '"3.12"', own), documented)

    def test_a_repository_with_no_commit_and_no_origin_gets_its_own_branchs_name(self):
        new = self.folder()
        git(new, "init", "-q", "-b", "trunk")
        self.put(new, {"rows.csv": ROWS, "evaluate.sh": 'cp rows.csv "$EVAL_OUT"'})
        self.assertExits(0, INIT, "push to `trunk`", folder=new)
        self.assertIn("branches: [trunk]", (new / WORKFLOWS[1]).read_text())

    def test_on_a_topic_branch_the_workflow_records_origins_default_branch(self):
        self.push()
        git(self.work, "checkout", "-qb", "add-the-check")
        self.assertExits(0, INIT)
        self.assertIn("branches: [main]", self.workflow("record"))

    def test_from_a_subfolder_the_command_and_the_installs_enter_it(self):
        files = {"evaluate.sh": 'cp rows.csv "$EVAL_OUT"', "rows.csv": ROWS, "requirements.txt": ""}
        self.put(self.work / "客服 bot's", files)
        self.assertExits(0, f"{INIT} --rules 'a #1.toml'", folder=self.work / "客服 bot's")
        self.assertWorkflowsAreSound()
        self.act(self.workflow("record"), "recorded", self.push({"rows.csv": None}))
        self.assertEqual(self.installs(), "pip install -r 客服 bot's/requirements.txt\n")

    def test_a_second_evaluation_gets_a_name_of_its_own(self):
        self.assertExits(0, INIT)
        self.assertExits(0, f"{INIT} --rules evals/search.toml --ci none")
        self.push()
        self.assertExits(0, "eval-gate record; eval-gate record --rules evals/search.toml")
        self.assertEqual(self.rules("evals/search.toml")["run"]["name"], "search")

    def test_a_gitlab_pipeline_that_exists_is_left_alone(self):
        self.commit({".gitlab-ci.yml": "test: {script: make}"})
        self.assertExits(0, f"{INIT} --ci gitlab", "`include: .gitlab/eval-gate.yml`")
        self.assertEqual(self.new_files(), [".gitlab/eval-gate.yml", RULES])

    def test_only_a_keys_name_is_written(self):
        self.commit({".gitignore": ".env"})
        self.put(self.work, {".env": "OPENAI_API_KEY=sk-made-up-0123456789\nDEBUG=1\n"})
        output = self.assertExits(0, INIT, "`OPENAI_API_KEY`")
        self.assertIn("OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}", self.workflow("check"))
        self.assertNotIn("sk-made-up", output + self.workflow("check") + str(self.rules()))

    def test_a_key_in_the_command_is_refused_since_the_rules_are_committed(self):
        init = 'eval-gate init --tool lm-eval -- --model_args "api_key=$MY_KEY"'
        output = self.assertExits(2, init, "the value of `MY_KEY`", MY_KEY="sk-made-up-0123456789")
        self.assertNotIn("sk-made-up", output)
        self.assertEqual(self.new_files(), [])

    def test_what_the_evaluation_leaves_behind_is_a_step(self):
        litter = "mkdir -p app/__pycache__; touch app/__pycache__/a.pyc out.log; sh "
        self.assertExits(0, INIT.replace("sh ", litter), "`.gitignore`: `__pycache__/`, `out.log`")

    def test_a_folder_of_results_is_one_run(self):
        self.commit({"more.csv": "id,passed\nd,true\n"})
        init = """eval-gate init --command 'cp rows.csv more.csv "$EVAL_OUT"' --output out/"""
        self.assertExits(0, init, "Cases: 4,")
        self.push()
        self.assertExits(0, "eval-gate record", "15/20")


class Questions(NewTeam):
    def test_an_answer_costs_no_run_and_goes_into_the_rules(self):
        self.commit({"rows.csv": SCORES})
        self.assertExits(2, INIT, f"{INIT} --scorer '<SCORE>'", "will not run the evaluation")
        self.assertEqual(git(self.work, "status", "--porcelain"), "")
        self.assertExits(0, f"{INIT} --scorer faithfulness --pass-at 0.8", "Using the runs")
        self.assertEqual((self.runs, self.new_files()), (2, [*WORKFLOWS, RULES]))
        self.assertEqual(self.rules()["scores"]["faithfulness"]["pass_at"], 0.8)

    def test_kept_runs_are_not_used_once_the_evaluation_is_edited(self):
        self.commit({"rows.csv": SCORES})
        self.assertExits(2, INIT, "faithfulness")
        self.put(self.work, {"rows.csv": SCORES + "d,1\n"})
        self.assertExits(0, f"{INIT} --scorer faithfulness --pass-at 0.8", "Cases: 4,")

    def test_runs_in_which_nothing_passed_are_refused_and_made_again(self):
        self.commit({"evaluate.sh": 'sed "s/true/${WORKS:-false}/" rows.csv > "$EVAL_OUT"'})
        self.assertExits(2, INIT, "No case passed")
        self.assertExits(0, INIT, "4 of 6", WORKS="true")

    def test_cached_replies_are_refused_before_a_recording_pays_for_five_runs(self):
        self.commit({"rows.csv": "id,passed,cached\na,true,true\n"})
        self.assertExits(2, INIT, "from a cache")

    def test_a_suite_goes_into_the_rules(self):
        self.commit({"cases.csv": "id,question,critical\na,A?,yes\nb,B?,\nc,C?,\n"})
        self.assertExits(0, f"{INIT} --suite cases.csv")
        self.assertEqual(self.rules()["run"]["suite"], "cases.csv")

    def test_another_exit_code_is_refused_with_the_flag_that_allows_it(self):
        init = INIT.replace("evaluate.sh", "evaluate.sh; exit 3")
        self.assertExits(2, init, "exited with 3", "`--exit-codes")
        self.assertExits(0, f"{init} --exit-codes 3")
        self.assertEqual(self.rules()["run"]["exit_codes"], [0, 3])

    def test_each_mistake_in_the_flags_is_named_before_anything_runs(self):
        for arguments, cause in {
            "": "Give either `--tool`",
            "--tool pytest --command x": "Give either `--tool`",
            "--tool promtfoo": "`promptfoo`",
            "--tool pytest tests/llm": "after `--`",
            "--tool pytest --output a.xml": "go with `--command`",
            "--command x": "needs `--output`",
            "--command x --output out/results.csv": "a name with no path",
            "--command x --output a.csv -- -v": "inside `--command`",
            "--command x --output a.csv --rules ../rules.toml": "outside the repository",
            "--tool lm-eval -- --use_cache=db": "turns the tool's cache on",
            "--tool eval-run": "`-- --suite cases.csv`",
            "--tool eval-run -- --suite absent.csv": "no such file",
        }.items():
            with self.subTest(arguments):
                self.assertExits(2, f"eval-gate init {arguments}", cause)
        self.assertEqual(self.new_files(), [])


class Tools(NewTeam):
    def test_a_tools_arguments_stay_text(self):
        self.add_tool("pytest", "junit/baseline.xml")
        words = [
            "-k",
            "a or 'b'",
            "$(touch x) `touch y`",
            "*",
            'C:\\new\n"退货"',
            "",
            "--lang",
            "zh",
        ]
        self.assertExits(0, f"eval-gate init --tool pytest -- {shlex.join(words)}", "fixture")
        self.push()
        self.assertExits(0, "eval-gate record")
        self.assertEqual(json.loads((self.home / "arguments").read_text())[: len(words)], words)
        self.assertEqual(self.new_files(), [])

    def test_an_offered_command_has_its_flags_before_the_tools_arguments(self):
        self.commit({"rows.csv": SCORES})
        self.add_program("pytest", "sh evaluate.sh")
        output = self.assertExits(2, "eval-gate init --tool pytest -- tests -q", "faithfulness")
        self.assertRegex(output, r"--tool pytest --scorer .* -- tests -q\n")

    def test_the_projects_own_promptfoo_is_started_by_npx_and_installed_from_the_lock_file(self):
        self.put(self.work, {"node_modules/.bin/promptfoo": "", "package-lock.json": "{}"})
        self.add_tool("npx", "promptfoo/baseline.json")
        self.assertExits(0, "eval-gate init --tool promptfoo", "$ npx promptfoo eval --no-cache")
        self.assertEqual(re.findall("run: (.*)", self.workflow("check")), ["npm ci"])

    def test_a_tool_that_is_not_installed_is_named(self):
        self.assertExits(2, "eval-gate init --tool lm-eval", "lm-eval: command not", "is installed")
