import { describe, expect, test } from "vitest";
import { prepare, rows, work } from "./work";

let inputs = 0;

test("sizes", async ({ bench }) => {
  const small = await bench("one", { writeResult: "saved.json" }, () => work(100)).run();
  const large = await bench("one", () => work(500)).run();
  expect(small).toBeFasterThan(large);
});

test("features", { timeout: 200 }, async ({ bench }) => {
  async function beforeEach() {
    prepare();
    inputs = 1;
  }
  await bench.compare(
    bench("async", async () => {
      await null;
      work(100);
    }),
    bench("hooks", { beforeEach }, () => work(inputs-- > 0 ? 100 : 1)),
    bench("tiny", () => void inputs++),
    bench("lazy", () => rows()),
    bench("throws", () => {
      throw new Error("no warp drive");
    }),
  );
  await bench("fixed", () => work(1000)).run({ time: 0, warmup: false, iterations: 20 });
});

describe("checked", () => {
  test("sum", async ({ bench }) => {
    let sum = 0;
    await bench("wrong", () => void (sum = 1 + 1)).run();
    expect(sum).toBe(3);
  });
});

test.todo("later");
