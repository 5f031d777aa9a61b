// The operations of test_conformance.py. Every worker in this folder has the same.
"use strict";

const { execSync } = require("node:child_process");
const { main, hide, keep } = require("hot_path");

function idle(c) {
  c.measure(() => {});
}

function explode(message) {
  throw new RangeError(message);
}

main({
  read_integer(c) {
    const value = c.bigint("value");
    idle(c);
    c.result(BigInt64Array.of(value));
  },
  read_number(c) {
    const value = c.number("value");
    idle(c);
    c.result(Float64Array.of(value));
  },
  read_string(c) {
    const value = c.string(c.string("name"));
    idle(c);
    c.result(value);
  },
  read_input(c) {
    const input = c.input();
    idle(c);
    c.result(input);
  },
  count(c) {
    let count = 0;
    console.log("done 1");
    console.error("fail not really");
    c.measure(() => keep(count = hide(count) + 1));
    c.check(true, "a check that holds");
    c.result("n=");
    c.result(BigInt64Array.of(BigInt(count)));
    process.stdout.write("after the loop");
  },
  sleep(c) {
    const never = new Int32Array(new SharedArrayBuffer(4));
    c.measure(() => Atomics.wait(never, 0, 0, 20));
  },
  async untimed(c) {
    c.untimed(() => {});
    await c.measureAsync(() => c.untimed(async () => {
      c.untimed(() => {});
      await new Promise((resolve) => setTimeout(resolve, 22));
    }));
  },
  allocate(c) {
    c.measure(() => new Uint8Array(10000));
  },
  start_child(c) {
    execSync("ls -l /proc/self/fd/", { stdio: "inherit" });
    idle(c);
  },
  wrong(c) {
    idle(c);
    c.check(false, c.string("message"));
  },
  no_loop() {},
  leave_early(c) {
    try {
      c.measure(() => explode("leaving"));
    } catch {
      // The only way out of a callback's loop.
    }
  },
  loop_twice(c) {
    idle(c);
    idle(c);
  },
  result_inside(c) {
    c.measure(() => c.result("x"));
  },
  throw(c) {
    c.measure(() => explode(c.string("message")));
  },
});
