"""The saved cases of a gate that has every verdict and every state, with nothing timed."""

from saved import changed, measured, unmeasured

MIB = 1 << 20
NO_CHANGE = {"change": None, "low": None, "high": None}
START = "_start;__libc_start_main;main;run_all;run_case;loop"


def packed(folded):
    """Stacks such as {"a;b": samples}, laid out as store/profile_json.h says."""
    names = list(dict.fromkeys(name for stack in folded for name in stack.split(";")))
    nodes, tallies = {}, []
    for stack, samples in folded.items():
        node = 0
        for name in stack.split(";"):
            node = nodes.setdefault((node, names.index(name)), len(nodes) + 1)
        tallies.append((0, node, samples, samples))
    count = len(names)
    tables = {"functions": [(at, count, 0) for at in range(count)],
              "frames": [(at, 0, 0, 0) for at in range(count)],
              "nodes": nodes, "threads": [(0, 0, count)], "tallies": tallies}
    return {"texts": [*names, "worker"],
            **{key: " ".join(str(number) for row in rows for number in row)
               for key, rows in tables.items()}}


def stacks(parsing, flushing):
    """`parsing` and 900 more samples."""
    return {f"{START};parse;parse_string": parsing, f"{START};parse": 190, f"{START};check": 310,
            f"{START};write;flush": flushing, f"{START};write;flush;thin": 3,
            f"{START};write": 397 - flushing}


def explained(name):
    """63.7% slower in one line of parse_string. `flush` moves by less than its noise."""
    def line(number, base, head=None, costs=(0, 0)):
        return {"function": "parse_string", "file": "src/reader.c", "base_line": number,
                "head_line": number + 3, "base_text": base, "head_text": head or base,
                "base_cost": costs[0], "head_cost": costs[1]}

    return changed(
        name, "slower", 0.637, 0.01, sampled_ns_per_op=1637, base_sampled_ns_per_op=1000,
        culprits=[{"function": "parse_string", "ns_per_op": 637, "file": "src/reader.c",
                   "line": 88, "in_diff": True}],
        stacks={"base": packed(stacks(100, 200)), "head": packed(stacks(737, 210))},
        listing=[*(line(number, "\tskip_space(reader);") for number in range(78, 85)),
                 line(85, "\tcopy(out, text, length);", "\tcopy(out, text, strlen(text));",
                      (100, 737)),
                 *(line(number, "\treader->at++;") for number in range(86, 90))])


def every_state():
    skips = {"is_skipped": True, "failure": "skipped it: it needs a GPU"}
    return [
        explained("parse/large"),
        changed("parse/answer", "changed-result", reason="The answer changed: its digest was 1f."),
        changed("parse/greedy", peak_rss_bytes=150 * MIB,
                base=measured("parse/greedy", 1000, peak_rss_bytes=100 * MIB),
                other_metrics={"memory": {"verdict": "slower", "change": 0.5, "low": 0.48,
                                          "high": 0.52, "method": "turns"}}),
        changed("Company.Benchmarks.SerializerBenchmarks.WriteDocument/Size=1000,Indent=True",
                "slower", 0.12, 0.06, method="framework",
                reason="Its framework's own runner timed it, because it has two loops."),
        {**changed("write/crashes", "failed", ns_per_op=None, in_head=False), **NO_CHANGE,
         "reason": "head failed: the worker was killed by SIGSEGV\n  in flush (writer.c:12)"},
        changed("write/suspect", "inconclusive", 0.15, 0.2),
        *(unmeasured(f"late/size-{size}") for size in range(3)),
        {**unmeasured("late/unbuilt"), "reason": "Not measured: its build failed."},
        changed("write/accepted", "slower", 0.3, accepted=True),
        changed("write/noisy", "inconclusive", 0.01, 0.03),
        changed("write/quicker", "faster", -0.25),
        changed("write/moved", layouts=16, layout_only=True,
                reason="As built, it shows +5.2%. That is the linker's doing."),
        changed("write/edited", benchmark_changed=True,
                benchmark_note="The benchmark changed (write_test.go)."),
        {**changed("write/untouched", method="unchanged", ns_per_op=None,
                   base=measured("write/untouched", None)), **NO_CHANGE},
        {**changed("new/case", "added", base=None, method=None), **NO_CHANGE},
        {**changed("old/case", "removed", in_head=False, method=None), **NO_CHANGE},
        {**changed("gpu/case", "skipped", ns_per_op=None, method=None, **skips), **NO_CHANGE,
         "base": measured("gpu/case", None, **skips), "reason": "Head skipped it: it needs a GPU"},
    ]


def large_suite(count=1000):
    cases = every_state()
    return cases + [changed(f"calm/size-{size}", change=(size % 17 - 8) / 2000)
                    for size in range(count - len(cases))]
