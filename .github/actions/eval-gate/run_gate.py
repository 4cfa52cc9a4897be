"""With no arguments, the action's first step. With some, the command `eval-gate`, uninstalled.

The code is in src/eval_gate.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "src"))
sys.dont_write_bytecode = True  # this folder may be in the checkout that is being checked

if __name__ == "__main__":
    if sys.argv[1:]:
        from eval_gate.cli.command import main
    else:
        from eval_gate.github.step import main
    main()
