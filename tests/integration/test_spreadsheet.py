"""A team goes from a spreadsheet of Chinese questions to a blocked change, converting nothing."""

import json
import threading
from http.server import ThreadingHTTPServer

from action_support import ENVIRONMENT, git
from runner.server_support import Handler, answer
from support import blocks
from with_git.cli.init_support import InitTest

GOODS = ["耳机", "键盘", "台灯", "水壶", "背包", "雨伞", "鼠标", "音箱", "风扇", "手表"]
HEADER = "序号,问题,答案,不应包含,是否关键,分类"
ROWS = [
    row
    for name in GOODS
    for row in (
        f"{name}几天内可以退货？,7天,,{'是' if name == '耳机' else '否'},退货",
        f"{name}包邮吗？,包邮,不包邮,{'是' if name == '键盘' else ''},配送",
        f"{name}保修多久？,12个月,,否,保修",
    )
]
# As Excel saves "CSV UTF-8".
SHEET = "\ufeff" + "\r\n".join([HEADER, *(f"{n},{row}" for n, row in enumerate(ROWS, 1)), ""])
PROMPT = "退货：签收后 7 天内可以退货。\n包邮：全场包邮。\n保修：保修 12 个月。\n"

KEY = {"LLM_API_KEY": "sk-test-0123456789"}


class Assistant(Handler):
    """Answers with the system prompt's line on the question's topic, or on its very product."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, question = (message["content"] for message in request["messages"])
        self.server.questions.append(question)
        lines = [line.split("：") for line in system.splitlines()]
        self.send(answer(next(text for topic, text in lines if topic in question)))


class Spreadsheet(InitTest):
    def setUp(self):
        super().setUp()
        server = ThreadingHTTPServer(("127.0.0.1", 0), Assistant)
        server.questions = self.questions = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)

        self.base_url = f"http://127.0.0.1:{server.server_port}/v1"
        self.put(self.work, {"cases.csv": SHEET, "prompt.txt": PROMPT})
        git(self.work, "config", "push.autoSetupRemote", "true")

    def follow(self, page):
        """Run the page's four commands, and fill in the config after the first."""
        first, *others = blocks(page, "sh")[0].splitlines()
        self.assertExits(2, first, "eval-run.toml", "`base_url`", "`LLM_API_KEY`")
        self.assertExits(2, first, "FILL IN")
        config = (self.work / "eval-run.toml").read_text("utf-8")
        for value in (self.base_url, "mock", "prompt.txt"):
            config = config.replace("FILL IN", value, 1)
        self.put(self.work, {"eval-run.toml": config})
        self.assertExits(0, "\n".join(others), "RECORDED", **KEY)
        self.assertEqual(len(self.questions), (2 + 5) * 30)
        self.assertIn("LLM_API_KEY: ${{ secrets.LLM_API_KEY }}", self.workflow("check"))

    def check_change(self, word, prompt, sheet=SHEET):
        self.put(self.work, {"prompt.txt": prompt, "cases.csv": sheet})
        self.questions.clear()
        return self.cli(word, "check", env=KEY | {"PATH": f"{self.programs}:{ENVIRONMENT['PATH']}"})

    def test_thirty_questions_pass_a_harmless_change_and_block_wrong_answers(self):
        self.follow("docs/runner.zh.md")

        with self.subTest("a harmless change"):
            self.check_change("PASS", PROMPT.replace("全场包邮", "所有商品都包邮"))
            self.assertEqual(len(self.questions), 30)

        with self.subTest("wrong answers that contain the expected ones"):
            worse = PROMPT.replace("7 天", "17 天").replace("全场包邮", "全场不包邮")
            done = self.check_change("BLOCKED", worse)
            regressed = [case for case in done.report["cases"] if case["change"] == "regressed"]
            self.assertEqual(len(regressed), 20)
            self.assertIn("耳机几天内可以退货？", done.out)
            self.assertIn("键盘包邮吗？", done.out)

        with self.subTest("one broken case, which alone is rerun"):
            self.check_change("BLOCKED", f"台灯保修：保修 112 个月。\n{PROMPT}")
            self.assertEqual(set(self.questions[30:]), {"台灯保修多久？"})

        with self.subTest("a critical case that loses its forbidden text and its mark"):
            weaker = SHEET.replace("包邮,不包邮,是", "包邮,,否")
            done = self.check_change("", f"键盘包邮：不包邮。\n{PROMPT}", weaker)
            self.assertRegex(done.err, "Critical cases were edited.*键盘包邮吗？")

    def test_the_english_page_leads_to_a_blocked_pull_request(self):
        self.follow("docs/runner.md")
        self.assertWorkflowsAreSound()
        self.variables = KEY
        self.write(self.ci_programs / "eval-run", (self.programs / "eval-run").read_text())
        (self.ci_programs / "eval-run").chmod(0o755)  # in place of what pip would install
        proposed = self.propose({"prompt.txt": f"键盘包邮：不包邮。\n{PROMPT}"})
        self.act(self.workflow("check"), "blocked", proposed, "键盘包邮吗？")
        self.assertIn("pip install git+https://github.com/OWNER/eval-report", self.installs())
