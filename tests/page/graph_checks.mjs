// What both kinds of flame graph must do, on the stacks of saved_gate.py.
import assert from "node:assert/strict";
import { assertAddressGivesView, button, descend, status, tab, words } from "./browser.mjs";

async function choose(page, name) {
  await page.getByRole("searchbox", { name: "Search functions" }).fill(name);
  await page.keyboard.press("Enter");
}

export const graphChecks = {
  async address(page) {
    const canvas = page.locator("canvas");
    await choose(page, "thin");
    const [sought, isZoomed] = await assertAddressGivesView(page);
    assert.ok(sought.startsWith("thin ") && isZoomed, sought);

    await button(page, "Reset zoom");
    const [whole, isStillZoomed] = await assertAddressGivesView(page);
    assert.ok(whole.startsWith("all ") && !isStillZoomed, whole);
    await page.goBack();
    assert.equal((await assertAddressGivesView(page))[0], sought);

    await choose(page, "check");
    await canvas.press("Enter");
    for (const key of ["ArrowLeft", "ArrowLeft", "-"]) {
      await canvas.press(key);
    }
    assert.match((await assertAddressGivesView(page))[0], /^(parse|write) /);
    const { x, y } = await canvas.boundingBox();
    await page.mouse.move(x + 900, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + 300, y + 10, { steps: 3 });
    await page.mouse.up();
    await assertAddressGivesView(page);
    assert.equal(await words(page, ".pane h2"), "check");

    await tab(page, "Bottom-up");
    await choose(page, "thin");
    assert.match((await assertAddressGivesView(page))[0], /^thin /);
  },

  async backspace(page) {
    await descend(page, "parse_string");
    await page.keyboard.press("Enter");
    const passed = [];
    for (let step = 0; step < 5; step++) {
      await page.keyboard.press("Backspace");
      passed.push((await status(page)).split(" ")[0]);
    }
    assert.deepEqual(passed, ["parse", "loop", "run_case", "4", "all"]);
    for (const key of ["ArrowDown", "Enter", "ArrowUp"]) {
      await page.keyboard.press(key);
      await page.waitForFunction(() => document.querySelector("canvas").clientHeight > 0);
    }
    assert.match(await status(page), /^main /);
  },

  async theme(page) {
    const theme = () => page.locator("html").getAttribute("data-theme");
    await button(page, "Dark theme");
    await page.reload();
    assert.equal(await theme(), "dark");
    await page.goBack();
    assert.equal(await theme(), "light");
  },
};
