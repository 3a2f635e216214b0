"""Fails if a folder of the library includes a later one, or a public header includes anything of lib/."""

import re
import sys
from pathlib import Path

ORDER = ["amortix", "model", "oracle", "reuse", "decompose", "solver", "tasks", "learn", "io"]


def main(root: Path) -> int:
    faults = [
        f"{path.relative_to(root)}: includes {target}/, which is not above {folder}/"
        for rank, folder in enumerate(ORDER)
        for path in sorted((root / ("lib" if rank else "include") / folder).rglob("*.*"))
        for target in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)
        if target not in ORDER[: rank + 1]
    ]
    faults += [
        f"lib/{path.name}: has no place in the order"
        for path in (root / "lib").iterdir()
        if path.is_dir() and path.name not in ORDER
    ]
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parents[1]))
