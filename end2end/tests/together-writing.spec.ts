import { cpSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";
import { expect, type Person, test } from "../support/fixtures.ts";

function draft(person: Person): Locator {
  return person.page.getByRole("textbox", { name: "Shared draft" });
}

function notes(person: Person): Locator {
  return person.page.getByRole("textbox", { name: "Notes" });
}

function status(person: Person): Locator {
  return person.page.locator(".pad-status");
}

async function openDraft(id: string, ...people: Person[]): Promise<void> {
  for (const person of people) {
    await person.open(`/c/${id}`);
    await person.button("Write together").click();
    await expect(draft(person)).toBeEditable();
    await expect(draft(person)).toBeFocused();
  }
}

async function openNotes(id: string, ...people: Person[]): Promise<void> {
  for (const person of people) {
    await person.open(`/c/${id}`);
    await person.button("Side panel").click();
    await person.button("Notes").click();
    await expect(notes(person)).toBeEditable();
    await notes(person).focus();
  }
}

async function allRead(field: (person: Person) => Locator, text: string, ...people: Person[]): Promise<void> {
  for (const person of people) await expect(field(person)).toHaveValue(text);
}

/** The text before someone's cursor, as `reader` sees it drawn. */
function beforeCursor(reader: Person, name: string): Promise<string> {
  return reader.page.locator(`.caret[data-name="${name}"]`).evaluate((caret) => {
    let text = "";
    for (let node = caret.previousSibling; node; node = node.previousSibling) text = node.textContent + text;
    return text;
  });
}

test("people see who is here and who types, but not what, and without loading the editor", async ({ ada, bo }) => {
  const id = await ada.create("Presence", bo);
  const sent: string[] = [];
  bo.page.on("request", (request) => sent.push(`${request.url()} ${request.postData()}`));
  await ada.open(`/c/${id}`);
  await bo.open(`/c/${id}`);
  const faces = ada.page.getByRole("img", { name: "Here now: Ada, Bo" });
  await expect(faces).toBeVisible();

  await bo.composer.pressSequentially("zebra thoughts");
  await expect(ada.page.getByText("Bo is typing…")).toBeVisible();
  await expect(ada.page.getByText("Bo is typing…")).toBeHidden();
  expect(sent.filter((request) => /zebra|editor/.test(request))).toEqual([]);

  await bo.open("/settings");
  await expect(faces).toBeHidden();
  await bo.open(`/c/${id}`);
  await expect(faces).toBeVisible();
  await bo.page.getByRole("link", { name: "Cothread", exact: true }).click();
  await expect(faces).toBeHidden();
  await bo.page.goBack();
  await expect(faces).toBeVisible();
  await bo.page.close();
  await expect(faces).toBeHidden();
});

test("three people write one question at once, see each other's cursors, and send it", async ({
  ada,
  bo,
  person,
  model,
}) => {
  const cy = await person("Cy");
  const id = await ada.create("Draft", bo, cy);
  await openDraft(id, ada, bo);
  await cy.open(`/c/${id}`);
  await cy.composer.fill("Mine alone");
  await expect(cy.page.getByText("Ada and Bo are in the shared draft")).toBeVisible();
  await cy.button("Join").click();
  await ada.page.keyboard.type("1 \n2 \n3 ");
  await allRead(draft, "1 \n2 \n3 ", bo, cy);

  const lines = ["why did the backfill fail", "为什么失败了", "and since when 🕑"];
  await Promise.all(
    [ada, bo, cy].map(async ({ page }, line) => {
      for (const key of ["Control+Home", ...Array(line).fill("ArrowDown"), "End"]) await page.keyboard.press(key);
      await page.keyboard.type(lines[line], { delay: 30 });
    }),
  );
  const question = lines.map((line, index) => `${index + 1} ${line}`).join("\n");
  await allRead(draft, question, ada, bo, cy);
  await expect.poll(() => beforeCursor(cy, "Ada")).toBe(`1 ${lines[0]}`);
  await expect.poll(() => beforeCursor(ada, "Cy")).toBe(question);
  await bo.page.keyboard.press("Shift+Home");
  await expect(ada.page.locator(".shared-text .selected")).toHaveText(`2 ${lines[1]}`);

  await bo.page.keyboard.press("Control+Enter");
  (await model.next()).finish("A late partition.");
  await allRead(draft, "", ada, bo, cy);
  await expect(cy.texts).toHaveText([question, "A late partition."]);
  await expect(cy.page.getByRole("textbox", { name: "Message" })).toHaveValue("Mine alone");
  await cy.page.keyboard.press("Escape");
  await expect(cy.button("Write together")).toBeFocused();
  await expect(ada.page.locator('.caret[data-name="Cy"]')).toHaveCount(0);
});

test("whoever sends second is told so, and keeps what the first did not see", async ({ ada, bo }) => {
  const id = await ada.create("Race", bo);
  await openDraft(id, ada, bo);
  await ada.page.keyboard.type("Shall we?");
  await allRead(draft, "Shall we?", bo);
  await bo.page.route("**/updates", (route) => route.abort());
  await bo.page.route("**/draft/send", async (route) => {
    await ada.button("Send as question").click();
    await allRead(draft, "", ada);
    await route.continue();
  });
  await bo.page.keyboard.press("Control+End");
  await bo.page.keyboard.type("Today?");
  await bo.button("Send as question").click();
  await expect(bo.page.getByRole("alert")).toContainText("just sent");
  await bo.page.unroute("**/updates");
  await allRead(draft, "Today?", ada, bo);
  await expect(ada.texts.first()).toHaveText("Shall we?");
});

test("edits made offline merge on return, and outlast a reload", async ({ ada, bo }) => {
  const id = await ada.create("Offline", bo);
  await openNotes(id, ada, bo);
  await ada.page.keyboard.type("middle");
  await allRead(notes, "middle", bo);

  await bo.page.context().setOffline(true);
  await bo.page.keyboard.press("End");
  await bo.page.keyboard.type(" end");
  await expect(status(bo)).toContainText("Offline");
  await ada.page.keyboard.press("Home");
  await ada.page.keyboard.type("start ");
  await bo.page.context().setOffline(false);
  await allRead(notes, "start middle end", ada, bo);
  await expect(status(bo)).toHaveText("Saved");

  await bo.page.context().setOffline(true);
  await bo.page.keyboard.type(", kept 💾");
  await bo.page.goto("about:blank");
  await bo.page.context().setOffline(false);
  // Opening the conversation is enough to deliver them.
  await bo.open(`/c/${id}`);
  await allRead(notes, "start middle end, kept 💾", ada);
  await expect.poll(() => bo.page.evaluate(() => Object.keys(localStorage).join())).not.toContain("unsent");
});

test("a remote edit waits for a composition, and the caret keeps its place", async ({ ada, bo }) => {
  const id = await ada.create("Input method", bo);
  await openNotes(id, ada, bo);
  await ada.page.keyboard.type("[]");
  await ada.page.keyboard.press("ArrowLeft");
  await allRead(notes, "[]", bo);
  const method = await ada.page.context().newCDPSession(ada.page);
  const compose = (text: string) =>
    method.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });

  await compose("ni");
  await bo.page.keyboard.press("Home");
  await bo.page.keyboard.type("Bo 😀 ");
  await expect(status(bo)).toHaveText("Saved");
  // Events keep their order, so once this message shows, Bo's edit has reached Ada's page.
  await bo.post(id, "Edited");
  await expect(ada.texts).toHaveText(["Edited"]);
  await compose("nihao");
  await expect(notes(ada)).toHaveValue("[nihao]");
  await expect(notes(bo)).toHaveValue("Bo 😀 []");
  await method.send("Input.insertText", { text: "你好" });
  await allRead(notes, "Bo 😀 [你好]", ada, bo);

  await compose("cancelled");
  await compose("");
  await ada.page.keyboard.type("!");
  await allRead(notes, "Bo 😀 [你好!]", ada, bo);
});

test("emoji stay whole, undo takes back only one's own edits, and an overlong paste is refused", async ({
  ada,
  bo,
}) => {
  const id = await ada.create("Emoji", bo);
  await openNotes(id, ada, bo);
  await ada.page.keyboard.insertText("😀👩‍👩‍👧<b>");
  await allRead(notes, "😀👩‍👩‍👧<b>", bo);
  await bo.page.keyboard.press("Home");
  await bo.page.keyboard.press("Shift+ArrowRight");
  await bo.page.keyboard.insertText("😁");
  await allRead(notes, "😁👩‍👩‍👧<b>", ada, bo);

  await ada.page.keyboard.press("Control+z");
  await allRead(notes, "😁", ada, bo);
  await ada.page.keyboard.press("Control+z");
  await ada.page.keyboard.press("Control+Shift+z");
  await allRead(notes, "😁👩‍👩‍👧<b>", ada, bo);

  await ada.page.keyboard.insertText("long ".repeat(20_000));
  await expect(ada.page.getByRole("alert")).toContainText("100,000 characters");
  await allRead(notes, "😁👩‍👩‍👧<b>", ada, bo);
});

test("texts survive a restart, with what was typed while the server was down", async ({ ada, bo, server }) => {
  const id = await ada.create("Restart", bo);
  await openDraft(id, ada, bo);
  await ada.page.keyboard.type("before");
  await allRead(draft, "before", bo);
  await server.kill();
  await ada.page.keyboard.type(" during");
  await expect(status(ada)).toContainText("Offline");
  await server.start();
  await allRead(draft, "before during", ada, bo);
  await expect.poll(() => beforeCursor(bo, "Ada")).toBe("before during");
  await openDraft(id, bo);
  await allRead(draft, "before during", bo);
});

test("an open editor gives a server that was restored from a backup what it lost", async ({ ada, server }) => {
  const id = await ada.create("Backup");
  const stored = async () => (await ada.api<{ content: string }>("GET", `/conversations/${id}/texts/notes`)).content;
  // biome-ignore lint/complexity/useLiteralKeys: no other test has any business in this folder
  const [folder, backup] = [server["folder"], test.info().outputPath("backup")];
  await openNotes(id, ada);
  await ada.page.keyboard.type("old");
  await expect.poll(stored).toBe("old");
  await server.kill();
  cpSync(folder, backup, { recursive: true });
  // With no stream, the editor doesn't hear which version its edits became.
  await ada.page.route(/\/events\?/, (route) => route.abort());
  await server.start();
  await ada.page.keyboard.type(" new");
  await expect.poll(stored).toBe("old new");
  await expect(status(ada)).toHaveText("Saved");
  await server.remove();
  await ada.page.unrouteAll();
  cpSync(backup, folder, { recursive: true });
  await server.start();
  await expect.poll(stored).toBe("old new");
});

test("a lock makes the notes read-only until it is lifted", async ({ ada, bo }) => {
  const id = await ada.create("Lock", bo);
  await openNotes(id, bo);
  await ada.api("PATCH", `/conversations/${id}`, { locked: true });
  await expect(notes(bo)).not.toBeEditable();
  await expect(status(bo)).toContainText("locked");
  await ada.api("PATCH", `/conversations/${id}`, { locked: false });
  await notes(bo).fill("Open again");
  await expect(status(bo)).toHaveText("Saved");
  expect(await ada.api("GET", `/conversations/${id}/texts/notes`)).toMatchObject({ content: "Open again" });
});

test("an editor that could not be fetched can be tried again", async ({ ada }) => {
  await ada.open(`/c/${await ada.create("Fetch")}`);
  await ada.page.route("**/editor.js*", (route) => route.abort());
  await ada.button("Write together").click();
  await expect(status(ada)).toContainText("could not be loaded");
  await ada.page.unroute("**/editor.js*");
  await ada.button("Try again").click();
  await expect(draft(ada)).toBeEditable();
});

for (const [colorScheme, locale, openers] of [
  ["light", "en", ["Write together", "Side panel", "Notes"]],
  ["dark", "zh-CN", ["一起写", "侧边面板", "笔记"]],
] as const) {
  test(`axe finds no fault in the draft or the notes, ${colorScheme} and ${locale}`, async ({ person, bo }) => {
    const ada = await person("Ada", { colorScheme, locale, reducedMotion: "reduce" });
    const id = await ada.create("Review", bo);
    await openDraft(id, bo);
    await bo.page.keyboard.type("A first thought");
    await ada.open(`/c/${id}`);
    for (const opener of openers) await ada.button(opener).click();
    await expect(ada.page.locator(".shared-text textarea:read-write")).toHaveCount(2);
    await expect(ada.page.locator(".caret")).toHaveCount(1);
    const axe = new AxeBuilder({ page: ada.page }).include(".pad").include(".composer").include(".faces");
    const { violations } = await axe.analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
  });
}
