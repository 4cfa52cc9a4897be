"""Hostile text stays text in the page, the Markdown and the log."""

import re

from support import HOSTILE, GateTest, hostile_inputs, lone_script, run, suite

from gate.report_support import Elements, PageTest


class Templates(PageTest):
    def test_a_template_escapes_its_values(self):
        fill = lone_script.template(lone_script.el("p", "{1}", title="{0}"))
        self.assertEqual(fill('"{1}', "<b>"), '<p title="&quot;{1}">&lt;b&gt;</p>')


class HostileText(GateTest):
    def test_the_page_has_the_same_elements_as_with_plain_text(self):
        def shape(text):
            page = Elements(self.gate(*hostile_inputs(text)).text("html"))
            return [
                (tag, list(attrs)) for tag, attrs in page.found if tag not in ("ins", "del")
            ], page.text

        (plain, _), (hostile, shown) = shape("x\n".ljust(len(HOSTILE), "x")), shape(HOSTILE)
        self.assertEqual(hostile, plain)
        self.assertIn("</script><script>", shown)

    def test_markdown_keeps_hostile_text_in_code(self):
        text = self.gate(*hostile_inputs(HOSTILE)).text("md")
        outside = re.sub(r"(?ms)^(`{3,})text\n.*?\n\1$", "", text)
        outside = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", outside)
        self.assertIn("@octocat", text)
        outside = re.sub("(?m)^<details><summary>Details</summary>$|^</details>$", "", outside)
        self.assertNotRegex(outside, r"@|<|!\[|http")

    def test_hostile_text_cannot_become_a_workflow_command_in_the_log(self):
        files = hostile_inputs(HOSTILE)
        for outcome in (
            self.gate(*files),
            self.gate(files[0], run(), run(), None, f"--x{HOSTILE}"),
            self.gate(suite(), *files[1:]),
        ):
            said = outcome.out + outcome.err
            self.assertIn("set-output", said)
            self.assertNotRegex(said, r"(?m)^\s*::|##\[|\r|\x1b")
