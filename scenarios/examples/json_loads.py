"""Parses the input with the standard library's json."""

import json

import hot_path


@hot_path.operation
def python_json_loads(c: hot_path.Context) -> None:
    text = c.input().decode()
    people = []
    for _ in c.loop():
        people = json.loads(text)
    c.check(len(people) == c.integer("records"), "lost records")
    c.result(json.dumps(people, ensure_ascii=False, separators=(",", ":")))


hot_path.main()
