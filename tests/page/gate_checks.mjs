// The comparisons of saved_gate.py.
import assert from "node:assert/strict";
import {
  ROW_PX,
  allWords,
  assertFits,
  assertInView,
  atEachWidth,
  button,
  drawn,
  settled,
  status,
  words,
} from "./browser.mjs";

const rowOf = (page, name) => page.locator(".cases tbody tr", { hasText: name });
const names = (page) => allWords(page, ".cases .link");
const boxOf = (page, selector) => page.locator(selector).first().boundingBox();

// What a case's row says, and then what choosing it adds.
const STATES = {
  "parse/large": [/▲ slower.*\+63.7%/, /all of it in parse_string/],
  "parse/answer": [/≠ changed-result/, /its digest was 1f/],
  "parse/greedy": [/▲ higher \(memory\)100 MiB150 MiB\+50.0%/, /Time per iteration: same/],
  WriteDocument: [/▲ slower framework driver/, /because it has two loops/],
  "write/crashes": [/× failed.*killed by SIGSEGV$/, /in flush \(writer.c:12\)/],
  "write/suspect": [/\? inconclusive/, /five thresholds or more/],
  "late/size-0": [/not measured.*the time ran out/, /nothing to compare/],
  "late/unbuilt": [/not measured.*its build failed/, /its build failed/],
  "write/accepted": [/▲ slower accepted/, /does not stop the gate/],
  "write/quicker": [/▼ faster/, /25.0% less time/],
  "write/moved": [/= same layout only/, /the linker's doing/],
  "write/edited": [/= same benchmark changed/, /write_test.go/],
  "write/untouched": [/= same not timed/, /read the same files/],
  "new/case": [/\+ added/, /nothing to compare/],
  "old/case": [/− removed/, /nothing to compare/],
  "gpu/case": [/skipped.*needs a GPU/, /needs a GPU/],
};

export const gateChecks = {
  async everyState(page) {
    await atEachWidth(page, async () => {
      await assertInView(page, ".answer");
      await assertInView(page, ".notice");
      assert.match(await words(page, ".notice"), /^The run was cut short/);
      assert.equal(await page.locator(".cases tbody tr").count(), 10);
      assert.equal(await page.locator(".cases td.verdict .worse").count(), 10);
      await button(page, "Show more (990 left)");
      await button(page, "write/crashes");
      await assertInView(page, ".case h2");
      await assertFits(page);
      await rowOf(page, "write/quicker").scrollIntoViewIfNeeded();
      await assertInView(page, "th.plot svg");
    });
    for (const [name, [inRow, inDetail]] of Object.entries(STATES)) {
      const [row, detail] = await rowOf(page, name).evaluate((one) => {
        one.querySelector(".link").click();
        return [one.textContent, document.querySelector(".case").textContent];
      });
      assert.match(row, inRow);
      assert.match(detail, inDetail);
    }
  },

  async narrowing(page) {
    assert.equal(
      await words(page, ".answer p:nth-child(3)"),
      "parse/large ▲ 63.7% slower [62.7, 64.7]; all of it in parse_string (reader.c:88, changed here)",
    );
    await button(page, "4 not measured");
    assert.deepEqual(await names(page), [
      "late/size-0",
      "late/size-1",
      "late/size-2",
      "late/unbuilt",
    ]);
    await button(page, "1 layout only");
    assert.deepEqual(await names(page), ["write/moved"]);
    await button(page, "984 same");
    await page.getByLabel("Search cases").fill("SIZE-97");
    await button(page, "Show more (1 left)");
    await page.getByText("Hosts").click();
    await page.reload();
    assert.equal((await names(page)).length, 11);
    assert.ok(await page.getByText("Model A").first().isVisible());
    await page.getByLabel("Search cases").fill("no such");
    assert.equal(await words(page, ".cases"), "No case matches the search.");
  },

  async unmeasured(page) {
    assert.deepEqual((await allWords(page, ".answer p")).slice(1), [
      "late/size-0 and 399 more ○ Not measured: the time ran out.",
    ]);
  },

  async unfinished(page) {
    assert.equal(await words(page, ".answer"), "So far, no case stops the gate.");
  },

  async cause(page) {
    await atEachWidth(page, async (width) => {
      await page.locator(".case .link").first().click();
      await assertInView(page, ".sides [aria-current]");
      await assertInView(page, ".sides th.head");
      const signs = await page
        .locator(".sides [aria-current] .code")
        .evaluateAll((all) => all.map((one) => getComputedStyle(one, "::before").content));
      assert.deepEqual(signs, ['"− "', '"+ "']);
      const [gain, head] = await Promise.all(
        [".meter", ".code.head"].map((part) => boxOf(page, `.sides [aria-current] ${part}`)),
      );
      assert.ok(gain.y + 2 > head.y && gain.y < head.y + head.height, `at ${width} px`);

      await drawn(page);
      const canvas = page.locator("canvas");
      await canvas.scrollIntoViewIfNeeded();
      const before = await canvas.boundingBox();
      for (const [share, name] of [
        [0.99, "check"],
        [0.01, "parse"],
      ]) {
        await canvas.press("Escape");
        await page.mouse.click(before.x + share * before.width, before.y + 4.5 * ROW_PX);
        await settled(page);
        assert.ok((await status(page)).startsWith(`${name} `));
        assert.equal((await canvas.boundingBox()).y, before.y);
      }
    });
    const search = page.getByRole("searchbox");
    for (const file of ["reader.c", "src/reader.c:88"]) {
      await search.fill(file);
      assert.equal(await words(page, "output"), "base 100 ns, head 737 ns in 1 function");
    }
    await search.fill("flush");
    await search.press("Enter");
    assert.equal(await words(page, ".pane td"), "+10 nsnoise");
    assert.equal(await page.locator(".pane .meter").count(), 0);
  },
};
