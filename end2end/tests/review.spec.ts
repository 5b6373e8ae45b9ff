import { expect, test } from "../support/fixtures.ts";

const tinted = (person) =>
  person.page.evaluate(() =>
    [...(CSS.highlights.get("annotated") ?? [])].map(
      (range) => `${range.startContainer.data.slice(0, range.startOffset)}|${range}`,
    ),
  );
const panel = (person) => person.page.getByRole("complementary");
const inboxCount = (person) => person.page.getByRole("link", { name: /^Inbox/ }).locator(".count");

test("three people review a reply", async ({ ada, bo, person, model }) => {
  const cy = await person("Cy Lin");
  const id = await ada.create("Backfill", bo, cy);
  await ada.post(id, "Why did it fail?", { ask: true });
  (await model.next()).finish("Allow two hours. 🙂 It came two **hours** late.");
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`), cy.open("/")]);

  await bo.select(bo.message(2).locator(".prose"), "two hours", 1);
  await bo.page.locator(".bubble").getByRole("button", { name: "Annotate" }).click();
  await expect(panel(bo).getByRole("textbox")).toBeFocused();
  await bo.page.keyboard.type("It was three, @cy");
  await expect(bo.page.locator(".panel .mentions")).toHaveText("Cy Lin");
  await bo.page.keyboard.press("Enter");
  await bo.page.keyboard.type("<img src=x> right?");
  await bo.page.keyboard.press("Enter");
  await expect(panel(bo).locator(".thread .prose")).toHaveText("It was three, @Cy Lin <img src=x> right?");
  await expect.poll(() => tinted(ada)).toEqual(["Allow two hours. 🙂 It came |two hours"]);

  await expect(inboxCount(cy)).toHaveText(/^1/);
  await cy.page.getByRole("link", { name: /^Inbox/ }).click();
  await cy.page.getByRole("link", { name: /Bo mentioned you in Backfill/ }).click();
  await expect(inboxCount(cy)).toHaveCount(0);
  await panel(cy).getByRole("button", { name: "Reply" }).click();
  await panel(cy).getByRole("textbox", { name: "Reply" }).fill("The log says tree.");
  await cy.page.keyboard.press("Enter");
  await panel(cy).getByRole("button", { name: "More" }).click();
  await panel(cy).getByRole("button", { name: "Edit" }).click();
  await panel(cy).getByRole("textbox", { name: "Save" }).fill("The log says three.");
  await cy.page.keyboard.press("Enter");
  await expect(panel(bo).locator("article").nth(1)).toContainText(/Edited.*The log says three\./);
  await expect(inboxCount(bo)).toHaveText(/^1/);

  await ada.message(2).locator(".prose strong").click();
  await expect(panel(ada).locator("article")).toHaveCount(2);
  await ada.choose(2, "Mark as wrong");
  await expect(cy.message(2).locator(".mark")).toContainText("Wrong");
  await ada.button("All annotations").click();
  await ada.page.getByLabel("Which messages to show").selectOption("Open annotations");
  await expect(ada.texts).toHaveText([/It came two hours late/]);
  await panel(bo).getByRole("button", { name: "Resolve" }).click();
  await expect(ada.page.getByText("No message matches this filter")).toBeVisible();
  await expect(panel(cy)).toContainText("Resolved by Bo");
  await expect.poll(() => tinted(cy)).toEqual([]);
  await ada.page.getByLabel("Which messages to show").selectOption("Marked wrong");
  await expect(ada.texts).toHaveCount(1);

  await ada.send("Try again");
  await expect(ada.message(1)).toBeVisible();
  expect(JSON.stringify((await model.next()).messages)).not.toMatch(/three|log says/i);
  await cy.reload();
  await expect(cy.button("2 annotations, resolved")).toBeVisible();
});

test("a filter and the panel reach messages that aren't loaded, and unsent words are kept", async ({ ada }) => {
  const id = await ada.import(
    "Long",
    Array.from({ length: 300 }, (_, index) => `Line ${index + 1}`),
  );
  await ada.api("POST", `/conversations/${id}/messages/7/annotations`, { content: "Old", quote: "Line" });
  await ada.api("PUT", `/conversations/${id}/messages/9/mark`, { mark: "decision" });
  await ada.open(`/c/${id}`);
  await ada.button("Side panel").click();
  await ada.page.getByLabel("Which messages to show").selectOption("Open annotations");
  await expect(ada.texts).toHaveText(["Line 7"]);
  await ada.api("POST", `/conversations/${id}/messages/20/annotations`, { content: "New" });
  await expect(ada.texts).toHaveText(["Line 7", "Line 20"]);
  await ada.page.getByLabel("Which messages to show").selectOption("Decisions");
  await expect(ada.texts).toHaveText(["Line 9"]);
  await panel(ada).getByRole("button", { name: "#7 Line" }).click();
  await expect(ada.message(7)).toBeInViewport();
  await expect(ada.message(8)).toBeVisible();
  await expect(panel(ada).locator(".thread")).toHaveCount(2);

  await ada.act(8, "Annotate");
  await panel(ada).getByRole("textbox").fill("Half a thought");
  await ada.open(`/c/${id}/m/8`);
  await ada.act(8, "Annotate");
  await expect(panel(ada).getByRole("textbox")).toHaveValue("Half a thought");
});

test("a quote goes to the model, and leaves with the words that it quoted", async ({ ada, model }) => {
  const id = await ada.create("Quotes");
  await ada.post(id, "Use the **blue** key, not the red one.");
  await ada.open(`/c/${id}`);
  await ada.select(ada.message(1).locator(".prose"), "the blue key");
  await ada.page.locator(".bubble").getByRole("button", { name: "Quote" }).click();
  await ada.send("Why?");
  const call = await model.next();
  expect(call.messages.at(-1).content).toContain("> the blue key");
  call.finish("Because.");
  await expect(ada.message(2).locator(".quoted")).toHaveText("#1the blue key");
  await ada.api("PATCH", `/conversations/${id}/messages/1`, { content: "Use any key." });
  await expect(ada.message(2).locator(".quoted")).toContainText("edited or deleted");
});

test("a reference shows a preview to those who may see it", async ({ ada, bo, server }) => {
  const [secret, id] = [await ada.create("Private"), await ada.create("Shared", bo)];
  await ada.post(secret, "The walrus plan");
  await ada.post(id, "First **point**");
  await ada.post(id, `See #1 and ${server.url}/c/${secret}/m/1`);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  const [card, references] = [".reference-card", ".prose a.reference"];
  await bo.page.locator(references).first().focus();
  await expect(bo.page.locator(card)).toContainText("First point");
  await bo.page.locator(references).last().hover();
  await expect(bo.page.locator(card)).toHaveText(/no access/);
  await bo.page.locator(references).first().click();
  await expect(bo.message(1)).toHaveClass(/target/);
  await ada.page.locator(references).last().hover();
  await expect(ada.page.locator(card)).toContainText("The walrus plan");
  await ada.page.locator(references).last().click();
  await expect(ada.texts).toHaveText(["The walrus plan"]);
});

test("unread counts rise live, and a line shows where reading stopped", async ({ ada, bo }) => {
  const id = await ada.create("News", bo);
  const unread = async () => (await bo.api("GET", `/conversations/${id}`)).unread;
  await ada.post(id, "Read");
  await bo.open(`/c/${id}`);
  await expect.poll(unread).toBe(0);
  await bo.open("/");
  for (let line = 0; line < 30; line++) await ada.post(id, "New");
  const entry = bo.page.getByRole("link", { name: /^News/ });
  await expect(entry.locator(".count")).toHaveText(/^30/);
  await entry.click();
  await expect(bo.page.locator("[data-unread]")).toHaveId("m2");
  await bo.button("Where you left off").click();
  await expect(bo.message(2)).toBeInViewport();
  await expect.poll(unread).toBe(0);
});

test("a reply being written outlasts its thread, and the keyboard keeps its place", async ({ ada, bo }) => {
  const id = await ada.create("At once", bo);
  await ada.post(id, "A point");
  const thread = await ada.api("POST", `/conversations/${id}/messages/1/annotations`, { content: "Why?" });
  await bo.open(`/c/${id}`);
  await bo.button("Side panel").press("Enter");
  await expect(panel(bo)).toBeFocused();
  await bo.button("Reply").press("Enter");
  await panel(bo).getByRole("textbox").fill("Half a");
  await ada.api("PATCH", `/conversations/${id}/annotations/${thread.id}`, { resolved: true });
  await expect(panel(bo)).toContainText("Resolved by Ada");
  await ada.api("DELETE", `/conversations/${id}/annotations/${thread.id}`);
  await expect(panel(bo)).toContainText("This annotation was deleted.");
  await bo.page.keyboard.type(" thought");
  await bo.page.keyboard.press("Enter");
  await expect
    .poll(async () => (await ada.api("GET", `/conversations/${id}/annotations`)).items.at(-1)?.content)
    .toBe("Half a thought");
  await expect(panel(bo).getByRole("textbox")).toHaveCount(0);
  await expect(panel(bo).locator(":focus")).toHaveCount(1);
  await bo.page.keyboard.press("Escape");
  await expect(bo.button("Side panel")).toBeFocused();

  await bo.act(1, "Quote");
  await expect(bo.page.locator(".enclosures")).toContainText("A point");
  await bo.reload();
  await expect(bo.page.locator(".enclosures")).toContainText("A point");
});
