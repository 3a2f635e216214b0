"""Checks what the library's layout promises and no compiler would notice."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOLVING = ["base", "model", "circuit", "oracles", "constraints", "backend", "search", "cache", "solver"]
ORDER = ["amortix", *SOLVING, "rules", "tasks", "learn", "io", "programs"]

FACADE = "programs/programs.h"
LEAVES = ["io/text/output.h", "learn/corpus_settings.h", "model/names.h"]


def includes_out_of_order(root: Path) -> Iterator[str]:
    """A folder may include only those before it, and a public header nothing of lib/."""
    for rank, folder in enumerate(ORDER):
        for path in sorted((root / ("lib" if rank else "include") / folder).rglob("*.*")):
            for target in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
                if target not in ORDER[: rank + 1]:
                    yield f"{path.relative_to(root)}: includes {target}/, which is not above {folder}/"
    for path in (root / "lib").iterdir():
        if path.is_dir() and path.name not in ORDER:
            yield f"lib/{path.name}: has no place in the order"


def private_includes(root: Path) -> Iterator[str]:
    """The programs see one header of lib/. It brings in only the leaves, and they bring in nothing of lib/."""
    allowed = {path: [FACADE] for path in sorted((root / "apps").rglob("*")) if path.suffix in (".h", ".cpp")}
    allowed |= {root / "lib" / FACADE: LEAVES} | {root / "lib" / leaf: [] for leaf in LEAVES}
    for path, headers in allowed.items():
        for target in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.M):
            if (root / "lib" / target).is_file() and target not in headers:
                yield f"{path.relative_to(root)}: includes {target}, which the programs may not see"


def constants_defined_twice(root: Path) -> Iterator[str]:
    """Many files are compiled as one unit, where a constant in `detail` would silently hide one outside it."""
    [listed] = re.findall(r"^joined_to = (\{.*?\})", (root / "lib/meson.build").read_text(), re.M | re.S)
    joined_to = ast.literal_eval(listed)
    owners: dict[tuple[str, str], Path] = {}
    for path in sorted((root / "lib").rglob("*.cpp")):
        top = path.relative_to(root).parts[1]
        for name in re.findall(r"^(?:constexpr|const) [^=({]*\b(k[A-Z]\w*)", path.read_text(), re.M):
            if (owner := owners.setdefault((joined_to.get(top, top), name), path)) != path:
                yield f"{path.relative_to(root)}: {name} is also defined in {owner.name}"


def main(root: Path) -> int:
    faults = [*includes_out_of_order(root), *private_includes(root), *constants_defined_twice(root)]
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parents[1]))
