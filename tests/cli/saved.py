"""Saved shards with chosen figures, as bench and compare write them."""

import json

HOST = {"cpu_model": "Model A", "architecture": "x86_64", "governor": "performance"}


def measured(name, ns=100.0, **keys):
    operation, scenario = name.split("/", 1)
    return {"operation": operation, "scenario": scenario, "iterations": 1000, "ns_per_op": ns,
            **keys}


def changed(name, verdict="same", change=0.001, margin=0.003, **keys):
    return {**measured(name, 1000 * (1 + change)), "verdict": verdict, "change": change,
            "low": change - margin, "high": change + margin, "threshold": 0.02, "method": "turns",
            "base": measured(name, 1000), **keys}


def unmeasured(name):
    return {**measured(name, None), "verdict": "skipped", "threshold": 0.02,
            "reason": "Not measured: the time ran out.", "base": measured(name, None)}


def shards(project, cases, count=1, **keys):
    """Deals the cases into files, and gives their names."""
    names = [f"shard-{index + 1}.json" for index in range(count)]
    if any("verdict" in case for case in cases):
        keys = {"metric": "time", "label": "HEAD", **keys,
                "base": {"label": "main", "commit": "b" * 40, "host": HOST}}
    for index, name in enumerate(names):
        shard = {"index": index + 1, "count": count, "matrix_cases": len(cases), "matrix": "m1"}
        project.write(name, json.dumps({
            "format": 1, "commit": "a" * 40, "date": f"2025-01-0{index % 9 + 1}T00:00:00Z",
            "host": HOST, "shard": shard, "cases": cases[index::count], **keys}))
    return names


def edit(project, name, change):
    document = json.loads((project.root / name).read_text())
    change(document)
    project.write(name, json.dumps(document))
