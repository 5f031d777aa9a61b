"""Calls the wrapper round a framework's own runner, as the last listing gives it."""

import json
import os

from driver import tool


def listed(project):
    listing, = project.root.glob(".artifacts/build/*/cases.json")
    return {case["own_name"]: case for case in json.loads(listing.read_text())}


def own_report(project, *names, process_of=None):
    cases = listed(project)
    words = (cases[process_of] if process_of else next(iter(cases.values())))["own_run"]
    printed = tool(*words, "0.01", *names, cwd=project.root, env={**os.environ, **project.env})
    return {one["name"]: one for one in json.loads(printed)}
