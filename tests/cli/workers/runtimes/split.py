"""A loop that is split 60/30/10 between three functions, and one that raises."""

import hot_path


def sixty(steps):
    state = 1
    for _ in range(6 * steps):
        state = (state * 5 + 1) & 31
    return state


def thirty(steps):
    state = 1
    for _ in range(3 * steps):
        state = (state * 5 + 1) & 31
    return state


def ten(steps):
    state = 1
    for _ in range(steps):
        state = (state * 5 + 1) & 31
    return state


@hot_path.operation
def split(c):
    steps = c.integer("steps")
    for _ in c.loop():
        sixty(steps)
        thirty(steps)
        ten(steps)
    c.result(str(steps))


def explode():
    raise ArithmeticError("100% broken")


@hot_path.operation
def throw(c):
    for _ in c.loop():
        explode()


hot_path.main()
