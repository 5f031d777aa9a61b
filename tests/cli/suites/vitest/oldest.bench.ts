import { bench, describe } from "vitest";
import { prepare, rows, work } from "./work";

let isSetUp = false;
let inputs = 0;

describe("sizes", () => {
  bench("one", () => void work(100));
  bench("one", () => void work(500));
});

describe("features", () => {
  bench("async", async () => {
    await null;
    work(100);
  });
  bench("hooks", () => void work(isSetUp && inputs-- > 0 ? 100 : 1), {
    setup(task) {
      isSetUp = true;
      task.opts.beforeEach = () => {
        prepare();
        inputs = 1;
      };
    },
    teardown: () => void (isSetUp = false),
  });
  bench("fixed", () => void work(1000), { time: 0, warmupTime: 0, iterations: 20 });
  bench("tiny", () => void inputs++);
  bench("lazy", () => rows());
  bench("throws", () => {
    throw new Error("no warp drive");
  });
});

bench.todo("later");
