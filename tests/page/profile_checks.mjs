import assert from "node:assert/strict";
import {
  ROW_PX,
  allWords,
  assertFits,
  assertInView,
  atEachWidth,
  button,
  column,
  descend,
  drawn,
  narrow,
  picture,
  settled,
  status,
  tab,
  words,
} from "./browser.mjs";

const chosen = (page) => words(page, ".pane h2");

export const profileChecks = {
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

  async search(page, text) {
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
    assert.deepEqual(
      totals,
      [...totals].sort((a, b) => b - a),
    );
    await page.getByRole("button", { name: "Function" }).click();
    const names = await page
      .locator(".tall .link")
      .evaluateAll((links) => links.map((link) => link.title.toLowerCase()));
    assert.deepEqual(names, [...names].sort());
    await button(page, "hp_operation_work");
    assert.match(await page.getByLabel("Callees").textContent(), /heavy.*light/);
  },

  async profileText(page, text) {
    assert.ok((await page.locator("h1").textContent()).includes(text));
    await tab(page, "Source");
    assert.ok(
      (await page.locator(".hot .code").allTextContents()).some((one) => one.includes(text)),
    );
    await tab(page, "Counters");
    assert.match(await page.locator("main").textContent(), /task-clock.*kernel/s);
    await tab(page, "Functions");
    const option = page.locator("option", { hasText: "</script>&;\"'" }).first();
    await page.getByLabel("Thread").selectOption(await option.getAttribute("value"));
    const names = await column(page, 4);
    assert.ok(names.includes("odd</script><!--&'") && !names.includes("heavy"), `${names}`);
  },

  async link(page) {
    await descend(page, "heavy");
    await page.locator("canvas").press("ArrowRight");
    await page.locator("canvas").press("Enter");
    await tab(page, "Functions");
    await button(page, "Total");
    await page.getByLabel("Thread").selectOption({ index: 1 });
    await page.getByRole("searchbox").fill("h");
    await page.waitForURL(/search=h/);
    const view = async () => [
      await page.getByRole("tab", { selected: true }).textContent(),
      await page.getByRole("searchbox").inputValue(),
      await page.getByLabel("Thread").inputValue(),
      await words(page, "th[aria-sort]"),
      await words(page, ".tall [aria-current] .link"),
      await chosen(page),
    ];
    const before = await view();
    assert.deepEqual(
      before.filter((_, index) => index !== 2),
      ["Functions", "h", "Total", "light", "light"],
    );
    await page.reload();
    assert.deepEqual(await view(), before);
    await page.goBack();
    await page.goBack();
    assert.deepEqual(await view(), ["Functions", "", "all", "Total", "light", "light"]);
    await tab(page, "Flame graph");
    await page.getByLabel("Fold start-up").uncheck();
    await settled(page);
    assert.match(await status(page), /^light /);
    assert.ok(await page.getByRole("button", { name: "Reset zoom" }).isEnabled());
    await page.locator("h1").click();
    await page.keyboard.press("Escape");
    assert.match(await status(page), /^all /);
  },

  async firstScreen(page) {
    assert.match(await words(page, ".answer"), /Hottest function heavy .*Hottest line stages.c:8 /);
    const folded = await descend(page, "heavy");
    await page.getByLabel("Fold start-up").uncheck();
    assert.ok((await descend(page, "heavy")) > folded);
    await page.locator(".answer .link").last().click();
    assert.match(await words(page, ".source [aria-current]"), /SPIN\(6000000\)/);
    await assertInView(page, ".source [aria-current]");
    await tab(page, "Instructions");
    assert.match(await words(page, ".pane .source"), /stages.c:8.*SPIN.*imul.* → [0-9a-f]+/s);
  },

  async pointer(page) {
    await page.setViewportSize({ width: 1280, height: 500 });
    await drawn(page);
    const { x, y } = await page.locator("canvas").boundingBox();
    await page.mouse.move(x + 50, y + ROW_PX / 2);
    assert.equal(await words(page, ".tip code"), "all");
    await page.evaluate((down) => scrollBy(0, down), ROW_PX);
    await settled(page);
    assert.notEqual(await words(page, ".tip code"), "all");
  },

  async phone(page) {
    await narrow(page);
    await assertInView(page, ".answer");
    const canvas = page.locator("canvas");
    await canvas.press("+");
    await canvas.scrollIntoViewIfNeeded();
    const { x, y, width } = await canvas.boundingBox();
    const touch = await page.context().newCDPSession(page);
    const send = (type, ...at) =>
      touch.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: at.map((along) => ({ x: x + along, y: y + 10 })),
      });
    await send("touchStart", 300);
    for (let along = 282; along >= 84; along -= 18) {
      await send("touchMove", along);
    }
    await send("touchEnd");
    await page.waitForURL((url) => /%40([\d.]+)/.exec(url.hash)?.[1] > (0.9 * 0.5 * 216) / width);
    await tab(page, "Functions");
    await narrow(page);
    await page.locator(".tall").scrollIntoViewIfNeeded();
    await assertInView(page, ".tall .link");
  },

  async longNames(page) {
    await tab(page, "Functions");
    assert.deepEqual((await column(page, 3)).slice(0, 3), [
      "Converter::OnTryWrite(…)",
      "Utf8JsonWriter::WriteString(…)",
      "Program::<Main>g__Run|0_0(…)",
    ]);
    const found = async (text) => {
      await page.getByRole("searchbox").fill(text);
      return words(page, "output");
    };
    assert.equal(await found("Utf8JsonWriter"), "25.0% in 1 function");
    assert.equal(await found("Writer.Write"), "25.0% in 1 function");
    await page.keyboard.press("Enter");
    assert.match(await chosen(page), /Utf8JsonWriter::WriteString\(System.String\)$/);
    assert.equal(await found("System.String"), "25.0% in 1 function");
    assert.equal(await found("Utf8JsonWriter::WriteString(…)"), "25.0% in 1 function");
    await found("no such");
    assert.equal(await words(page, ".tall"), "Nothing here matches the search.");
  },

  async python(page) {
    assert.match(await words(page, ".answer"), /JSONDecoder.raw_decode [5-9]\d\.\d%/);
    await tab(page, "Functions");
    assert.equal((await column(page, 4))[0], "JSONDecoder.raw_decode");
    await page.getByRole("searchbox").fill("decoder.py");
    assert.ok((await column(page, 4)).includes("JSONDecoder.decode"));
    await page.getByRole("searchbox").fill("");
    await page.getByLabel("Native frames").check();
    assert.notEqual((await column(page, 4))[0], "JSONDecoder.raw_decode");
  },

  async inlined(page) {
    await page.locator(".answer .link").first().click();
    const self = parseFloat((await words(page, ".pane .hint")).slice("self ".length));
    const lines = (await allWords(page, ".pane td.self")).map((cell) => parseFloat(cell) || 0);
    assert.ok(lines.reduce((sum, share) => sum + share) > 0.9 * self, `${lines} against ${self}`);
    assert.equal(parseFloat(await words(page, ".source [aria-current] .self")), Math.max(...lines));
    await assertInView(page, ".source [aria-current]");
    await tab(page, "Bottom-up");
    assert.equal(await descend(page, await chosen(page)), 1);
  },

  async inlinedLeaf(page) {
    const [share] = /[\d.]+%/.exec(await words(page, ".answer p:nth-child(2)"));
    await page.locator(".answer .link").last().click();
    const isShared = (await words(page, ".pane")).includes(`and ${share} with its copies`);
    assert.ok(isShared || (await words(page, ".source [aria-current] .self")) === share);

    await tab(page, "Instructions");
    const leaf = page.locator(".tall .link:has(small)").first();
    const name = await leaf.getAttribute("title");
    await leaf.click();
    await assertInView(page, ".source [aria-current]");
    const place = await page
      .locator(".source [aria-current]")
      .first()
      .evaluate((row) => {
        let at = row;
        while (!at.querySelector(".place")) {
          at = at.previousElementSibling;
        }
        return at.textContent;
      });
    assert.ok(place.includes(`(${name}, inlined)`), `${place} against ${name}`);

    await tab(page, "Bottom-up");
    await drawn(page);
    assert.ok(
      (await status(page)).includes(`in the inlined ${name}`) ||
        (await status(page)).startsWith(`${name} `),
    );
    await page.getByRole("searchbox").fill(name);
    const isMarked = await page.locator("canvas").evaluate((canvas, y) => {
      const { data } = canvas.getContext("2d").getImageData(0, y, canvas.width, 1);
      return data.join().includes("217,166,255,255");
    }, ROW_PX + 4);
    assert.ok(isMarked, "the first row has the colour of a match");
  },

  async sortedList(page) {
    await tab(page, "Functions");
    await button(page, "Self");
    await button(page, "Self");
    await assertInView(page, ".tall tbody .link");
    await page.reload();
    await assertInView(page, ".tall tbody .link");
    await page.locator(".answer .link").click();
    await tab(page, "Functions");
    await assertInView(page, ".tall [aria-current] .link");
    await button(page, "Self");
    await button(page, "Self");
    await assertInView(page, ".tall tbody .link");
  },

  async everyTab(page) {
    await atEachWidth(page, async () => {
      for (const one of await page.getByRole("tab").all()) {
        await one.click();
        await assertFits(page);
      }
      const { x, width } = await page.locator("tr", { hasText: "page-faults" }).boundingBox();
      assert.ok(x + width < page.viewportSize().width);
    });
  },

  async sites(page, text) {
    const [name, label, code, cost] = JSON.parse(text);
    assert.ok((await words(page, ".answer")).includes(label));
    assert.equal(await chosen(page), name);
    assert.ok((await words(page, ".source [aria-current]")).includes(code));
    await assertFits(page);
    assert.ok(
      (await page.locator(".short [aria-current]").first().boundingBox()).height < 4 * ROW_PX,
    );
    await tab(page, "Source");
    assert.ok((await column(page, 2)).length > 0);
    assert.doesNotMatch(await words(page, "main"), /No line is known/);
    await tab(page, "Flame graph");
    assert.match(await status(page), new RegExp(cost));
  },
};
