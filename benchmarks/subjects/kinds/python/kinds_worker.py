"""The functions of kinds.py as a worker's operations."""

import threading

import kinds

import hot_path


@hot_path.operation
def lines(c: hot_path.Context) -> None:
    kinds.set_up()
    text = bytes(60_000)
    for _ in c.loop():
        kinds.lines(text)


@hot_path.operation
def calls(c: hot_path.Context) -> None:
    kinds.set_up()
    for _ in c.loop():
        kinds.calls()


@hot_path.operation
def allocate(c: hot_path.Context) -> None:
    kinds.set_up()
    for _ in c.loop():
        kinds.allocate()


@hot_path.operation
def paused(c: hot_path.Context) -> None:
    for _ in c.loop():
        kinds.allocate()
        with c.untimed():
            bytes(1 << 16)


@hot_path.operation
def spawn(c: hot_path.Context) -> None:
    text = bytes(60_000)
    for _ in c.loop():
        thread = threading.Thread(target=kinds.lines, args=(text,))
        thread.start()
        thread.join()


hot_path.main()
