"""The action's step after the uploads, which links the pages."""

import sys
from pathlib import Path

# `python -I` searches neither this folder nor the top of the repository, where the gate is.
sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
sys.path.insert(0, str(Path(__file__).resolve().parent))

if __name__ == "__main__":
    from eval_gate.github.links import main

    main()
