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
    page.on("request", (request) => request.url() === url || troubles.push(request.url()));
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
