"""Runs functions of kinds.py without the runner, and prints the seconds that each loop took.

    kinds_alone.py ITERATIONS ROUNDS FUNCTION...
"""

import sys
import time
from itertools import repeat

import kinds

iterations, rounds = map(int, sys.argv[1:3])
seconds = dict.fromkeys(sys.argv[3:], 0.0)
kinds.set_up()
for name in list(seconds) * rounds:
    function = getattr(kinds, name)
    began = time.perf_counter()
    for _ in repeat(None, iterations):
        function()
    seconds[name] += time.perf_counter() - began
print("seconds", *seconds.values())
