"""A gate that cannot start exits with 2."""

from support import EXAMPLE

from gate.process_support import ProcessTest

SHORT_OF_MEMORY = """
import builtins
def load(name, *arguments, load=builtins.__import__, **keywords):
    if name == {module!r}:
        raise MemoryError
    return load(name, *arguments, **keywords)
builtins.__import__ = load
"""


class StartingInAProcess(ProcessTest):
    def test_an_import_that_runs_out_of_memory_is_exit_2(self):
        for module in ("argparse", "hashlib", "unicodedata", "fractions"):
            with self.subTest(module):
                prelude = SHORT_OF_MEMORY.format(module=module)
                outcome = self.finish(self.start(*EXAMPLE, prelude=prelude))
                self.assertRefused(outcome, "cannot run", "MemoryError")
                self.assertNotIn("Traceback", outcome.err)
