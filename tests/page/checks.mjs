// What test_page.py does in the browser: node checks.mjs CHECK PAGE [TEXT]
import assert from "node:assert/strict";
import { drawn, withPage } from "./browser.mjs";

const ROW_PX = 21;
const [check, path, text] = process.argv.slice(2);

const tab = (page, name) => page.getByRole("tab", { name }).click();
const button = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
const status = (page) => page.locator(".status").textContent();
const picture = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
const column = (page, index) => page.locator(`.tall td:nth-child(${index})`).allTextContents();

// Presses Down along the widest path until the status line names the function.
async function descend(page, name) {
  await drawn(page);
  for (let depth = 1; depth < 30; depth++) {
    await page.locator("canvas").press("ArrowDown");
    if ((await status(page)).startsWith(`${name} `)) {
      return depth;
    }
  }
  return assert.fail(`${name} is not on the widest path`);
}

const checks = {
  async zoom(page) {
    const depth = await descend(page, "heavy");
    const canvas = page.locator("canvas");
    const at = (share) => ({ position: { x: 1190 * share, y: (depth + 0.5) * ROW_PX } });
    await canvas.press("ArrowRight");
    assert.match(await status(page), /^light /);
    await canvas.press("Enter");
    await canvas.hover(at(0.05));
    assert.equal(await page.locator(".tip code").textContent(), "light");
    assert.match(await page.getByLabel("Callers").textContent(), /hp_operation_work/);
    await canvas.press("Escape");
    await canvas.click(at(0.1));
    await canvas.hover(at(0.97));
    assert.equal(await page.locator(".tip code").textContent(), "heavy");
    await button(page, "Reset zoom");
    assert.match(await status(page), /^all total 100.0%/);
    await page.keyboard.press("2");
    assert.equal(await descend(page, "heavy"), 1);
    const light = await picture(page);
    await button(page, "Dark theme");
    assert.notEqual(await picture(page), light);
  },

  async search(page) {
    await drawn(page);
    const plain = await picture(page);
    await page.keyboard.press("/");
    await page.keyboard.type("HEAVY");
    assert.notEqual(await picture(page), plain);
    const share = parseFloat(await page.locator("output").textContent());
    assert.ok(Math.abs(share - 100 * Number(text)) < 0.11, `${share} against ${text}`);
    await tab(page, "Functions");
    assert.deepEqual(await column(page, 4), ["heavy"]);
    await page.getByRole("searchbox").fill("no such (");
    assert.equal(await page.locator("output").textContent(), "No match");
  },

  async sort(page) {
    await tab(page, "Functions");
    assert.equal((await column(page, 4))[0], "heavy");
    await button(page, "Total");
    const totals = (await column(page, 2)).map((cell) => parseFloat(cell) || 0);
    assert.deepEqual(totals, [...totals].sort((a, b) => b - a));
    await page.getByRole("button", { name: "Function" }).click();
    const names = await page.locator(".tall .link").evaluateAll((links) =>
      links.map((link) => link.title.toLowerCase()));
    assert.deepEqual(names, [...names].sort());
    await button(page, "hp_operation_work");
    assert.match(await page.getByLabel("Callees").textContent(), /heavy.*light/);
  },

  async profileText(page) {
    assert.ok((await page.locator("h1").textContent()).includes(text));
    await tab(page, "Source");
    assert.ok((await page.locator(".hot .code").allTextContents()).some((one) => one.includes(text)));
    await tab(page, "Counters");
    assert.match(await page.locator("main").textContent(), /task-clock.*kernel/s);
    await tab(page, "Functions");
    const option = page.locator("option", { hasText: "</script>&;\"'" }).first();
    await page.getByLabel("Thread").selectOption(await option.getAttribute("value"));
    const names = await column(page, 4);
    assert.ok(names.includes("odd</script><!--&'") && !names.includes("heavy"), `${names}`);
  },

  async difference(page) {
    assert.match(await page.locator("td:has(.worse)").last().textContent(), /slower/);
    await descend(page, "new_stage");
    assert.match(await status(page), /\+[\d.]+ \w+ appeared · base not sampled/);
    await page.locator("canvas").press("ArrowRight");
    assert.match(await status(page), /^old_stage −[\d.]+ \w+ vanished .* head not sampled/);
    await button(page, "new_stage");
    assert.equal(await page.getByRole("searchbox").inputValue(), "new_stage");
    await button(page, "Bottom-up");
    assert.equal(await descend(page, "new_stage"), 1);
    await button(page, "Side by side");
    await descend(page, "old_stage");
    assert.match(await status(page), /in base$/);
  },

  async verdicts(page) {
    assert.equal(await page.locator("td .band").count(), 3);
    const [band, dot] = await Promise.all(["td .band", "td circle"].map((part) =>
      page.locator(part).first().boundingBox()));
    assert.ok(dot.x > band.x + band.width, "the slower case comes first, beyond its threshold");
    await button(page, `op/${text}`);
    assert.equal(await page.getByLabel("Chosen case").locator("h2").textContent(), `op/${text}`);
  },

  async sweeps(page) {
    assert.deepEqual(await page.locator(".charts h2").allTextContents(), ["Time against records"]);
    assert.deepEqual(await page.locator(".legend span").allTextContents(), [text, "plain"]);
    assert.equal(await page.locator(".series .mark").count(), 6);
  },

  async timeline(page) {
    assert.match(await page.locator(".card:has(.timeline) h2").textContent(), /^rss>1K fired at/);
    assert.equal(await page.locator(".timeline text.worse").textContent(), "Trigger");
    assert.match(await page.locator(".timeline .span").last().getAttribute("d"), /^M[\d. L]+$/);
  },

  async steps(page) {
    assert.equal(await page.locator(".charts h2").textContent(), `op/${text}`);
    assert.equal(await page.locator(".series .mark").count(), 20);
    assert.match(await page.locator(".chart text.worse").textContent(), /\+50.0% at 10101010/);
  },
};

await withPage(path, checks[check]);
