import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "../support/fixtures.ts";

const lines = (count) => Array.from({ length: count }, (_, index) => `Line ${index + 1}`);
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

test("without scripts, the page shows the last 100 messages, typeset, and opens at a linked one", async ({
  person,
  server,
}) => {
  const ada = await person("Ada", { javaScriptEnabled: false });
  const id = await ada.import("Long", [...lines(399), "$x^2$\n```rust\nfn main() {}\n```"]);
  await ada.page.goto(`${server.url}/c/${id}`);
  await expect(ada.texts).toHaveCount(100);
  await expect(ada.message(400)).toBeInViewport();
  await expect(ada.page.locator("math msup")).toBeVisible();
  await expect(ada.page.locator(".keyword")).toHaveText("fn");
  await ada.page.goto(`${server.url}/c/${id}/m/120`);
  await expect(ada.message(120)).toBeInViewport();
});

test("older messages load on scrolling without moving the text", async ({ ada }) => {
  await ada.open(`/c/${await ada.import("Long", lines(300))}`);
  let hold: (route) => void;
  const held = new Promise((resolve) => {
    hold = resolve;
  });
  await ada.page.route(/before=201/, (route) => hold(route));
  await ada.message(201).scrollIntoViewIfNeeded();
  const before = await topOf(ada.message(203));
  await (await held).continue();
  await expect(ada.message(151)).toBeAttached();
  await expect.poll(() => topOf(ada.message(203))).toBe(before);
  await ada.button("Latest").click();
  await expect(ada.message(300)).toBeInViewport();
});

test("a link opens at an old message, and the way on leads to the end", async ({ ada }) => {
  const id = await ada.import("Long", lines(3000));
  await ada.open(`/c/${id}/m/777`);
  await expect(ada.message(777)).toHaveClass(/target/);
  await expect(ada.message(777)).toBeInViewport();
  await ada.message(827).scrollIntoViewIfNeeded();
  await expect(ada.message(877)).toBeAttached();
  await expect(ada.message(827)).toBeInViewport();

  await ada.indexed();
  await ada.page.keyboard.press("Control+k");
  await ada.query.fill("1234");
  await expect(ada.page.locator("dialog .notice")).toContainText("by word only");
  await ada.hits.first().click();
  await expect(ada.message(1234)).toBeInViewport();
  await expect(ada.message(1234)).toHaveClass(/target/);

  await ada.button("Team").click();
  await ada.send("At the end");
  await expect(ada.message(3001)).toBeInViewport();
});

test("the view follows a reply until the reader scrolls up, and a selection outlasts new text", async ({
  ada,
  model,
}) => {
  await ada.open(`/c/${await ada.import("Follow", lines(40))}`);
  await ada.send("Go on");
  const call = await model.next();
  call.say(`${lines(30).join("\n\n")}\n\nSelect these words`);
  await expect(ada.page.getByText("Select these words")).toBeInViewport();
  await ada.page
    .getByText("Select these words")
    .evaluate(({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 0, firstChild, 18));
  await ada.message(1).evaluate((row) => {
    new MutationObserver(() => Object.assign(window, { redrawn: true })).observe(row, {
      subtree: true,
      childList: true,
    });
  });
  call.say(" and **more**\n\nThe next paragraph");
  await expect(ada.page.getByText("The next paragraph")).toBeInViewport();
  expect(await ada.page.evaluate(() => [getSelection().toString(), window.redrawn])).toEqual([
    "Select these words",
    undefined,
  ]);

  await ada.message(30).scrollIntoViewIfNeeded();
  await expect(ada.button("Latest")).toBeVisible();
  const before = await topOf(ada.message(30));
  call.finish(`\n\n${lines(20).join("\n\n")}\n\nThe end`);
  await expect(ada.page.getByText("The end")).toBeAttached();
  expect(await topOf(ada.message(30))).toBe(before);
});

test("text stays text: in a message, a streaming reply, a title, a name and a search hit", async ({
  person,
  model,
}) => {
  const attack = `</title></script><!--<img src=x onerror="document.title='ran'">`;
  let requests = 0;
  const listener = createServer((_, response) => response.end(`${++requests}`)).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const text = `${attack}\n\n[a](javascript:void(0)) ![chart](http://127.0.0.1:${listener.address().port}/?q=secret)`;
  const eve = await person(`"><img src=x onerror=alert(1)>`);
  await eve.open(`/c/${await eve.create(attack)}`);
  await eve.send(text);
  (await model.next()).say(text);
  const check = async () => {
    await expect(eve.page.locator(".transcript a.image")).toHaveCount(2);
    await expect(eve.page.locator("img, a[href^=javascript]")).toHaveCount(0);
    await expect(eve.page).toHaveTitle(`${attack} · Cothread`);
  };
  await check();
  await eve.reload();
  await eve.indexed();
  await eve.page.keyboard.press("Control+k");
  await eve.query.fill("onerror");
  await expect(eve.page.locator(".snippet mark")).toHaveText("onerror");
  await check();
  expect(requests).toBe(0);
  listener.close();
});

test("CJK emphasis, tables, code and maths are drawn live", async ({ ada, model }) => {
  await ada.open(`/c/${await ada.create("Markdown")}`);
  await ada.send("**结论：**先补数，这是**“重点”**内容");
  (await model.next()).finish("| a | b |\n|--|--|\n| 1 | 2 |\n\n\\[\\frac12\\]\n\n```python\nreturn 1\n```");
  await expect(ada.message(1).locator(".prose strong")).toHaveText(["结论：", "“重点”"]);
  await expect(ada.texts.first()).toHaveText("结论：先补数，这是“重点”内容");
  await expect(ada.page.getByRole("cell")).toHaveText(["1", "2"]);
  await expect(ada.page.locator("mfrac")).toBeVisible();
  await expect(ada.page.locator(".keyword")).toHaveText("return");
});
