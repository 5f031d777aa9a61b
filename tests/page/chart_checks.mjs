import assert from "node:assert/strict";
import { allWords, atEachWidth, button, narrow, settled, words } from "./browser.mjs";

const paths = (page) =>
  page.locator(".series .span").evaluateAll((all) => all.map((one) => one.getAttribute("d")));

export const chartChecks = {
  async sweeps(page, text) {
    assert.deepEqual(await allWords(page, ".charts h2"), ["Time against records"]);
    assert.deepEqual(await allWords(page, ".legend span"), [text, "plain"]);
    assert.equal(await page.locator(".series .mark").count(), 6);
    await atEachWidth(page, async () =>
      assert.match(await words(page, "main"), /The plots leave out 1 case: lone\/default\./),
    );
  },

  async honest(page) {
    await settled(page);
    const [straight, ...others] = await paths(page);
    const [x0, y0, x1, y1, x2, y2] = straight
      .match(/[\d.]+/g)
      .filter((_, index) => index < 2 || index > 3);
    assert.ok(Math.abs((y1 - y0) / (x1 - x0) / ((y2 - y1) / (x2 - x1)) - 1) < 0.001, straight);
    assert.deepEqual(
      others.slice(-2).map((path) => path.replace(/[^ML]/g, "")),
      ["MLM", "MLM"],
    );
    const looks = await page
      .locator(".series")
      .evaluateAll((all) => all.map((one) => one.getAttribute("style")));
    assert.equal(new Set(looks).size, 13);

    const { x, y } = await page.locator(".series").last().locator(".mark").last().boundingBox();
    await page.mouse.click(x + 4, y + 4);
    assert.match(await words(page, ".reading"), /^op22\/n-1000, n = 1000: 130.1 us/);
    await page.keyboard.press("ArrowLeft");
    await page.waitForURL(/point=12.2/);
    await page.reload();
    assert.match(await words(page, ".reading"), /n = 500: not measured: it crashed/);
    await button(page, "time");
    assert.equal(await words(page, "td.wrapped"), "op22/n-1000");
    await narrow(page);
    assert.ok((await page.locator(".chart text").first().boundingBox()).height >= 12);
  },

  async labels(page) {
    await settled(page);
    const labels = (await allWords(page, ".chart text")).filter((text) => text.includes("…"));
    assert.equal(new Set(labels).size, 3, `${labels}`);
  },

  async timeline(page) {
    assert.match(await words(page, ".card:has(.timeline) h2"), /^rss>1K fired at/);
    assert.equal(await words(page, ".timeline text.worse"), "Trigger");
    await page.locator(".timeline .chart").last().press("End");
    assert.match((await allWords(page, ".reading")).at(-1), / s: /);
  },

  async steps(page, text) {
    assert.equal(await words(page, ".charts h2"), `op/${text}`);
    assert.equal(await page.locator(".series .mark").count(), 20);
    await atEachWidth(page, async () =>
      assert.match(await words(page, ".chart text.worse"), /\+50.0% at 10101010/),
    );
    await page.getByRole("searchbox").fill("no such");
    assert.ok(await page.getByText("No case matches the search.").isVisible());
  },

  async newest(page) {
    assert.match(
      await words(page, ".answer"),
      /op\/new ▲ \+100.0% between 18181818 and 19191919. Not confirmed yet/,
    );
    await button(page, "op/near");
    await narrow(page);
    assert.match(await words(page, ".chart text.worse"), /\+100.0% at day-12$/);
    assert.match(await words(page, ".reading"), /^day-12 .*: 220 ns/);
    assert.equal(await words(page, ".outlier"), "↑ 9 us");
  },
};
