"""The help is in the chosen language."""

from gate.process_support import ProcessTest


class HelpInAProcess(ProcessTest):
    def test_help_is_in_the_chosen_language(self):
        shown = self.finish(self.start("--lang=zh", "--help")).out
        self.assertIn("显示帮助", shown)
        self.assertNotRegex(shown, "options|show")
