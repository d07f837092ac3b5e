"""python -m benchmarks accuracy|speed NAME [ARGUMENTS], from the root of a checkout. NAME --help explains each."""

import os
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    paths = sorted(Path(__file__).parent.glob("*/[!_]*.py"))
    modules = {f"{path.parent.name} {path.stem.replace('_', '-')}": path for path in paths}
    if (command := " ".join(sys.argv[1:3])) not in modules:
        sys.exit("\n    ".join([str(__doc__), *modules]))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command line does, before NumPy is loaded.
    sys.argv[:3] = [f"python -m benchmarks {command}"]
    import_module(f"benchmarks.{modules[command].parent.name}.{modules[command].stem}").main()


if __name__ == "__main__":
    main()
