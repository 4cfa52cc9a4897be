"""The action's step after the uploads, which links the pages."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "src"))

if __name__ == "__main__":
    from eval_gate.github.links import main

    main()
