import assert from "node:assert/strict";
import {
  allWords,
  assertInView,
  atEachWidth,
  button,
  descend,
  narrow,
  settled,
  status,
  tab,
  words,
} from "./browser.mjs";

export const comparisonChecks = {
  async difference(page) {
    assert.match(await words(page, "td.verdict"), /slower/);
    await descend(page, "new_stage");
    assert.match(await status(page), /\+[\d.]+ \w+ appeared · base not sampled/);
    await page.locator("canvas").press("ArrowRight");
    assert.match(await status(page), /^old_stage −[\d.]+ \w+ vanished .* head not sampled/);
    await page.locator("canvas").press("Enter");
    await button(page, "new_stage");
    await settled(page);
    assert.match(await status(page), /^new_stage /);
    await page.getByRole("searchbox").fill("stage");
    assert.ok(await page.getByText("matches the search").isVisible());
    await tab(page, "Bottom-up");
    assert.equal(await descend(page, "new_stage"), 1);
    await tab(page, "Side by side");
    await descend(page, "old_stage");
    assert.match(await status(page), /in base$/);
    assert.match(await words(page, ".legend"), /^basehead/);
  },

  async opens(page, name) {
    await atEachWidth(page, async () => {
      await tab(page, "Functions");
      assert.ok((await allWords(page, ".short .link")).includes(name));
    });
  },

  async culprit(page, line) {
    assert.ok((await words(page, ".answer")).includes(`in mix (causes.c:${line}, changed here)`));
    await button(page, "mix");
    assert.deepEqual(await allWords(page, ".sides [aria-current] .code"), [
      "\tSPIN(301);",
      "\tSPIN(6001);",
    ]);
    assert.deepEqual(await allWords(page, ".sides [aria-current] .line"), [`${line - 3}`, line]);
    assert.match(await words(page, ".sides [aria-current] .meter"), /^\+[\d.]+ [nu]s$/);
    assert.match(await page.getByLabel("Callers").textContent(), /hp_operation_lines/);
    await assertInView(page, ".sides [aria-current]");
    await page.getByRole("searchbox").fill("causes.c");
    assert.match(await words(page, "output"), / in [2-9] functions$/);
    await narrow(page);
  },

  async verdicts(page, text) {
    assert.equal(await page.locator("td .band").count(), 3);
    const [band, dot] = await Promise.all(
      ["td .band", "td circle"].map((part) => page.locator(part).first().boundingBox()),
    );
    assert.ok(dot.x > band.x + band.width, "the slower case comes first, beyond its threshold");
    await button(page, `op/${text}`);
    await page.reload();
    assert.equal(await words(page, ".case h2"), `op/${text}`);
    assert.match(await words(page, ".case"), /It did not change/);
    await page.goBack();
    assert.equal(await words(page, ".case h2"), "op/b");
  },

  async failure(page) {
    assert.match(
      await words(page, ".answer"),
      /not passed.*op\/answer .* changed-result The digests differ/,
    );
    assert.equal(await words(page, ".case h2"), "op/answer");
    await narrow(page);
    await assertInView(page, "td.verdict");
    await button(page, "op/drifts");
    assert.match(await words(page, ".case"), /The change is not their ratio/);
    await button(page, "op/quicker");
    assert.match(await words(page, ".case"), /A culprit exceeds the whole change of 100 ns/);
  },
};
