"""The operations of test_conformance.py. Every worker in this folder has the same."""

import os
import struct
import sys
import time

import hot_path
from hot_path import operation


def idle(c):
    for _ in c.loop():
        pass


@operation
def read_integer(c):
    value = c.integer("value")
    idle(c)
    c.result(struct.pack("<q", value))


@operation
def read_number(c):
    value = c.number("value")
    idle(c)
    c.result(struct.pack("<d", value))


@operation
def read_string(c):
    value = c.string(c.string("name"))
    idle(c)
    c.result(value)


@operation
def read_input(c):
    data = c.input()
    idle(c)
    c.result(data)


@operation
def count(c):
    total = 0
    print("done 1")
    print("fail not really", file=sys.stderr)
    for _ in c.loop():
        total = hot_path.hide(total) + 1
        hot_path.keep(total)
    c.check(True, "a check that holds")
    c.result("n=")
    c.result(struct.pack("<q", total))
    print("after the loop", end="")


@operation
def sleep(c):
    for _ in c.loop():
        time.sleep(0.02)


@operation
def untimed(c):
    with c.untimed():
        pass
    for _ in c.loop():
        with c.untimed():
            with c.untimed():
                pass
            time.sleep(0.02)


@operation
def allocate(c):
    for _ in c.loop():
        hot_path.keep(bytearray(10000))


@operation
def start_child(c):
    os.system("ls -l /proc/self/fd/")
    idle(c)


@operation
def wrong(c):
    idle(c)
    c.check(False, c.string("message"))


@operation
def no_loop(c):
    pass


@operation
def leave_early(c):
    for _ in c.loop():
        break


@operation
def loop_twice(c):
    idle(c)
    idle(c)


@operation
def result_inside(c):
    for _ in c.loop():
        c.result("x")


def explode(message):
    raise ArithmeticError(message)


@operation
def throw(c):
    for _ in c.loop():
        explode(c.string("message"))


hot_path.main()
