// Opens a page in headless Chromium, and fails on any console message, exception or request.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export async function withPage(path, use) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(120_000);
    const url = pathToFileURL(path).href;
    const troubles = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.stack));
    page.on(
      "request",
      (request) => request.url().split("#")[0] === url || troubles.push(request.url()),
    );
    await page.goto(url);
    assert.deepEqual(troubles, []);
    await use(page);
    assert.deepEqual(troubles, []);
  } finally {
    await browser.close();
  }
}

// Waits until the flame graph has been painted.
export function drawn(page) {
  return page.waitForFunction(() => document.querySelector("canvas").clientHeight > 0);
}

export const ROW_PX = 21;
export const tab = (page, name) => page.getByRole("tab", { name }).click();
export const button = (page, name) =>
  page.getByRole("button", { name, exact: true }).first().click();
export const words = (page, selector) => page.locator(selector).first().textContent();
export const allWords = (page, selector) => page.locator(selector).allTextContents();
export const status = (page) => words(page, ".status");
export const picture = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
export const column = (page, index) => allWords(page, `.tall td:nth-child(${index})`);

export async function settled(page) {
  for (let frame = 0; frame < 4; frame++) {
    await page.evaluate(
      () =>
        new Promise((done) => {
          requestAnimationFrame(done);
        }),
    );
  }
}

// Presses Down along the widest path until the status line names the function.
export async function descend(page, name) {
  await drawn(page);
  await page.locator("canvas").press("Escape");
  for (let depth = 1; depth < 30; depth++) {
    await page.locator("canvas").press("ArrowDown");
    if ((await status(page)).startsWith(`${name} `)) {
      return depth;
    }
  }
  return assert.fail(`${name} is not on the widest path`);
}

// The whole of it is on the screen, and no box that scrolls hides it.
export async function assertInView(page, selector) {
  await settled(page);
  const share = await page
    .locator(selector)
    .first()
    .evaluate(
      (element) =>
        new Promise((done) => {
          new IntersectionObserver(([entry]) => done(entry.intersectionRatio)).observe(element);
        }),
    );
  assert.ok(share > 0.98, `${share} of ${selector} is in view`);
}

// Nothing needs scrolling sideways, and no cell is off the edge of its card.
export async function assertFits(page) {
  await settled(page);
  const overflowing = await page
    .locator("html, .card, .list")
    .evaluateAll((all) =>
      all
        .filter((one) => one.scrollWidth > one.clientWidth)
        .map((one) => one.innerText.slice(0, 99)),
    );
  assert.deepEqual(overflowing, [], `at ${page.viewportSize().width} px`);
}

export async function narrow(page) {
  await page.setViewportSize({ width: 390, height: 844 });
  await assertFits(page);
}

// Opens the page afresh as a phone, a tablet and a laptop would.
export async function atEachWidth(page, check) {
  const [address] = page.url().split("#");
  for (const [width, height] of [
    [390, 720],
    [768, 1024],
    [1280, 800],
  ]) {
    await page.setViewportSize({ width, height });
    await page.goto("about:blank");
    await page.goto(address);
    await assertFits(page);
    await check(width);
  }
}

// What the graph shows now is what its address shows in a page that has no past.
export async function assertAddressGivesView(page) {
  const view = async () => {
    await page.mouse.move(0, 0);
    await drawn(page);
    await settled(page);
    const { x, y, width } = await page.locator("canvas").evaluate((canvas) => {
      canvas.scrollIntoView();
      return canvas.getBoundingClientRect().toJSON();
    });
    const frames = [];
    for (const share of [0.01, 0.5, 0.99]) {
      for (const row of [4, 5]) {
        await page.mouse.move(x + share * width, y + (row + 0.5) * ROW_PX);
        frames.push(await words(page, ".tip"));
      }
    }
    return [await status(page), await page.getByText("Reset zoom").isEnabled(), frames];
  };
  const shown = await view();
  // The address is written at most ten times a second, and timers fire in order.
  await page.evaluate(
    () =>
      new Promise((done) => {
        setTimeout(done, 150);
      }),
  );
  await page.reload();
  assert.deepEqual(await view(), shown, page.url());
  return shown;
}
