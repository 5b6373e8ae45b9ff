import { expect, Person, test } from "../support/fixtures.ts";
import { startNginx } from "../support/nginx.ts";

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index} `);
const counted = (to) => numbers(1, to).join("").trim();

test("a reload and a late reader see a streaming reply from its start, each word once", async ({ ada, bo, model }) => {
  const id = await ada.create("Count", bo);
  await ada.open(`/c/${id}`);
  await ada.send("Count to 100");
  const call = await model.next();
  const count = (from, to) => numbers(from, to).map((number) => call.say(number));
  count(1, 40);
  await expect(ada.texts.last()).toHaveText(counted(40));
  await ada.reload();
  count(41, 60);
  await bo.open(`/c/${id}`);
  await expect(bo.texts.last()).toHaveText(counted(60));
  count(61, 100);
  for (const person of [ada, bo]) await expect(person.texts.last()).toHaveText(counted(100));
  call.finish();
  for (const person of [ada, bo]) await expect(person.texts).toHaveText(["Count to 100", counted(100)]);
});

test("behind a default nginx, a page streams, outlives a killed server and its 502s, and sends what waited", async ({
  ada,
  server,
  model,
}) => {
  const nginx = await startNginx(server.url);
  try {
    await ada.open(`${nginx.url}/c/${await ada.create("Proxy")}`);
    await ada.send("Count");
    (await model.next()).say("first try");
    await expect(ada.texts.last()).toHaveText("first try");

    await server.kill();
    await expect(ada.page.getByText("Connection lost")).toBeVisible();
    await ada.button("Team").click();
    await ada.send("Sent while it was down");
    await expect(ada.page.getByText("Not sent yet")).toBeVisible();
    await server.start();
    const again = await model.next();
    again.say("second ");
    await expect(ada.texts).toHaveText(["Count", "second", "Sent while it was down"]);
    again.finish("try");
    await expect(ada.texts).toHaveText(["Count", "second try", "Sent while it was down"]);
    await expect(ada.page.getByText("Connection lost")).toHaveCount(0);
    await ada.button("Share").click();
    await ada.button("Create link").click();
    await expect(ada.page.getByLabel("Link", { exact: true })).toHaveValue(new RegExp(`^${nginx.url}/s/`));
  } finally {
    await nginx.stop();
  }
});

test("a tab that was cut off catches up, and its message follows the others", async ({ ada, bo }) => {
  const id = await ada.create("Offline", bo);
  for (const text of numbers(1, 3)) await bo.post(id, text);
  await ada.page.route("**/events?*", (route) => route.abort());
  await ada.open(`/c/${id}`);
  for (const text of numbers(4, 10)) await bo.post(id, text);
  await ada.button("Team").click();
  await ada.send("11");
  await ada.page.unrouteAll();
  await expect(ada.texts).toHaveText(numbers(1, 11));
  await expect(ada.message(11)).toBeVisible();
});

test("a send whose answer is lost is stored once, across a reload too", async ({ ada, model }) => {
  await ada.page.route("**/events?*", (route) => route.abort());
  await ada.page.route("**/messages", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await ada.open(`/c/${await ada.create("Lost")}`);
  await ada.send("Only once");
  await expect(ada.page.getByText("Not sent yet")).toBeVisible();
  await ada.page.unrouteAll({ behavior: "wait" });
  await ada.reload();
  (await model.next()).finish("Once");
  await expect(ada.texts).toHaveText(["Only once", "Once"]);
});

test("after a sleep, a page replaces the stream that died without a word", async ({ ada }) => {
  const id = await ada.create("Sleep");
  await ada.page.clock.install();
  await ada.open(`/c/${id}`);
  await ada.post(id, "before");
  await expect(ada.texts).toHaveText(["before"]);
  const reopened = ada.page.waitForRequest("**/events?*");
  await ada.page.clock.fastForward("30:00");
  await reopened;
  await ada.post(id, "after");
  await expect(ada.texts).toHaveText(["before", "after"]);
});

test("ten visible tabs all stay live and can all send", async ({ ada, server, model }) => {
  const id = await ada.create("Tabs");
  const tabs = [];
  while (tabs.length < 10) {
    tabs.push(new Person(await ada.page.context().newPage(), server, ""));
    await tabs.at(-1).open(`/c/${id}`);
  }
  await tabs[0].send("From the first tab");
  const call = await model.next();
  call.say("Streaming");
  for (const tab of tabs) await expect(tab.texts).toHaveText(["From the first tab", "Streaming"]);
  call.finish(" ends");
  await tabs[9].send("From the last tab");
  for (const tab of tabs) await expect(tab.texts.nth(2)).toHaveText("From the last tab");
});
