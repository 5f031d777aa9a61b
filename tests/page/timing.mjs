// Prints how many ms a profile's page takes to open, and to answer: node timing.mjs PAGE
import { drawn, withPage } from "./browser.mjs";

await withPage(process.argv[2], async (page) => {
  const painted = async () => {
    await page.evaluate(
      () =>
        new Promise((done) => {
          requestAnimationFrame(() => setTimeout(done));
        }),
    );
    return page.evaluate(() => performance.now());
  };
  await drawn(page);
  const times = { "Open, to a painted flame graph": await painted() };
  const steps = {
    Zoom: () => page.locator("canvas").click({ position: { x: 9, y: 30 } }),
    Search: () => page.getByRole("searchbox").fill("77"),
    "Bottom-up": () =>
      page
        .getByRole("tab", { name: "Bottom-up" })
        .click()
        .then(() => drawn(page)),
    Functions: () => page.getByRole("tab", { name: "Functions" }).click(),
  };
  for (const [name, step] of Object.entries(steps)) {
    const start = await painted();
    await step();
    times[name] = (await painted()) - start;
  }
  console.log(JSON.stringify(times));
});
