"""What the tests of malformed native files share."""

from support import GateTest

HEADER = {"suite": "v1", "run": "run"}


class RefusalTest(GateTest):
    def assertEachRefused(self, table, files):
        """Check that each entry is refused, in English and in Chinese.

        An entry is a file's content and fragments of its message. `files` turns the content into
        a suite, a baseline and a candidate.
        """
        for name, (content, *fragments) in table.items():
            with self.subTest(name):
                self.assertRefused(self.gate(*files(content)), *fragments, "help: ")
                chinese = self.gate(*files(content), None, "--lang", "zh")
                self.assertRefused(chinese, "错误: ", "建议: ")
