"""Checks that includes in harness/ point down the layers, and that no modules include each other.

docs/architecture.md says what each folder is for.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

HARNESS = Path(__file__).resolve().parent.parent / "harness"

# A folder may include itself and those after it.
LAYERS = """
    cli cli/completion cli/common
    bench/init bench/history bench/doctor bench/bisect bench/compare bench/matrix bench/profile
    bench/stored bench/explain bench/rounds bench/opinion bench/plan bench/timing
    bench/passes bench/worker bench/project
    live/watch live/monitor live/record live/target
    report report/html report/export report/comparison report/profile report/text
    store/foreign store
    trace trace/unwind trace/formats trace/symbols
    runtime
    config probe stats model base
""".split()
# These run in or beside the user's process, so they link none of the layers.
APART = ("helpers", "include", "bindings", "adapters", "bench/init/templates")
MOST_C_FILES = 20


def layer_of(module: str) -> str:
    folder = str(Path(module).parent)
    return "runtime" if folder.startswith("runtime/") else folder


def read_includes() -> dict[str, set[str]]:
    """A module is a .c file and its header, named without the ending."""
    includes: dict[str, set[str]] = {}
    for path in sorted(HARNESS.rglob("*.[ch]")):
        module = str(path.relative_to(HARNESS).with_suffix(""))
        if not module.startswith(APART):
            names = re.findall(r'^#include "(.+/.+)\.h"', path.read_text(), re.MULTILINE)
            includes.setdefault(module, set()).update(set(names) - {module})
    return includes


def direction_fault(module: str, included: str) -> str | None:
    source, target = layer_of(module), layer_of(included)
    if source not in LAYERS:
        return f"add {source} to LAYERS"
    if included.startswith("helpers/") or target not in LAYERS:
        return None
    if {source.split("/")[0], target.split("/")[0]} == {"bench", "live"}:
        return "bench/ and live/ must not include each other"
    if LAYERS.index(target) < LAYERS.index(source):
        return f"{target}/ is above {source}/"
    return None


def main() -> int:
    includes = read_includes()
    faults = [f"{module} includes {included}.h: {fault}"
              for module, names in includes.items() for included in sorted(names)
              if (fault := direction_fault(module, included))]
    try:
        TopologicalSorter(includes).prepare()
    except CycleError as error:
        faults.append("a circle of includes: " + " -> ".join(reversed(error.args[1])))
    for layer in LAYERS:
        if (count := len(list((HARNESS / layer).glob("*.c")))) > MOST_C_FILES:
            faults.append(f"{layer}/ has {count} C files, and the limit is {MOST_C_FILES}")
    for fault in faults:
        print(f"harness: {fault}", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
