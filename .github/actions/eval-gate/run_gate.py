"""With no arguments, the action's first step. With some, the command `eval-gate`, uninstalled.

The map of the code is in eval_gate/__init__.py.
"""

import sys
from pathlib import Path

# `python -I` searches neither this folder nor the top of the repository, where the gate is.
sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
sys.path.insert(0, str(Path(__file__).resolve().parent))
sys.dont_write_bytecode = True  # this folder may be in the checkout that is being checked

if __name__ == "__main__":
    if sys.argv[1:]:
        from eval_gate.command import main
    else:
        from eval_gate.github.step import main
    main()
