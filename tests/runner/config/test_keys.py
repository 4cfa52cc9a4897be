"""The keys of a config, and their values."""

from runner.server_support import NoCallTest


class Keys(NoCallTest):
    def test_a_misspelt_key_or_a_wrong_value_is_refused_by_name(self):
        server = self.target
        self.assertConfigsRefused(
            {
                "Did you mean `timeout`?": {"target": server + "timout = 1"},
                "target.params": {"target": server + "params = { stream = true }"},
                "grading.check": {"target": server, "check": "fuzzy"},
            }
        )
