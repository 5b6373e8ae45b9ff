import { expect, test } from "../support/fixtures.ts";

const panel = (person) => person.page.getByRole("complementary");
const outline = (person) => person.page.getByRole("region", { name: "Outline" });
const lines = (count, special = {}) =>
  Array.from({ length: count }, (_, index) => special[index + 1] ?? `Line ${index + 1} of the same steady topic`);

test("the summary is read and corrected, a message is pinned, and a reply shows its layers", async ({
  ada,
  bo,
  model,
}) => {
  const id = await ada.import("Long", lines(60, { 3: "The walrus eats clams." }));
  await ada.api("POST", `/conversations/${id}/members`, { name: "Bo" });
  await ada.indexed();
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await ada.choose(7, "Pin to the context");
  await expect(bo.message(7)).toContainText("Pinned");
  for (const person of [ada, bo]) await person.button("Context now").click();
  await expect(panel(ada)).toContainText("no model has summed them up");
  await bo.page.getByRole("textbox", { name: "Corrections" }).fill("Bo's words");
  await ada.page.getByRole("textbox", { name: "Corrections" }).fill("It was <b>three</b> hours.");
  await ada.button("Save").click();
  await expect(panel(bo).getByRole("alert")).toContainText("It was <b>three</b> hours.");
  await expect(bo.page.getByRole("textbox", { name: "Corrections" })).toHaveValue("Bo's words");
  await expect(panel(bo).getByLabel("Folding")).toHaveCount(0);

  await ada.send("What does the walrus eat?");
  (await model.next()).finish("Clams.");
  (await model.nextSummary()).finish("- A steady topic #1");
  await expect(panel(ada).locator(".prose")).toHaveText("A steady topic #1");
  await expect(bo.message(62).locator(".recalled")).toContainText("#3");
  await expect(ada.page.locator(".meter")).toHaveText(/\d+%$/);

  await ada.choose(62, "What the model was given");
  const layers = ["Instructions", "Extracts", "Corrections", "Pinned", "Recent messages", "Recalled", "Question"];
  await expect(panel(ada).locator(".layer h3")).toHaveText(layers.map((name) => new RegExp(`^${name}\\d+ tokens$`)));
  await panel(ada)
    .locator(".layer", { hasText: /^Recalled/ })
    .getByRole("link", { name: "#3" })
    .first()
    .click();
  await expect(ada.message(3)).toBeInViewport();

  await panel(ada).getByRole("button", { name: "Context now" }).click();
  await panel(ada).getByLabel("Folding").selectOption("Other figures…");
  await panel(ada).getByLabel("Keep").fill("15");
  await ada.button("Save").click();
  await expect(panel(ada).getByRole("alert")).toContainText("can keep 1 to 9 turns");
  await panel(ada).getByLabel("Folding").selectOption("After 80 messages, keep 50");
  await expect.poll(async () => (await ada.api("GET", `/conversations/${id}/memory`)).folding.after).toBe(80);
  await ada.button("Unpin from the context").click();
  await expect(bo.message(7)).not.toContainText("Pinned");
});

test("the outline grows, follows the scroll, and leads to a message with its context", async ({ ada }) => {
  const id = await ada.import(
    "Long",
    lines(1230, { 12: "We decided to use Postgres.", 1170: "Actually, it was three." }),
  );
  await ada.open(`/c/${id}`);
  const current = outline(ada).locator("[aria-current]");
  await expect(current).toContainText("1201–1230");
  const stage = outline(ada).getByRole("link", { name: /1201–/ });
  await stage.focus();
  await ada.post(id, "Let's go with the blue one.");
  await expect(stage).toContainText("1201–1231");
  await expect(stage).toBeFocused();
  await expect(current).toContainText("Decision: Let's go with the blue one.");
  await ada.message(1175).evaluate((row) => row.scrollIntoView({ block: "center" }));
  await expect(current).toContainText("Correction: Actually, it was three.");

  await ada.button("Earlier stages").click();
  await ada.button("Messages 1–50").click();
  await outline(ada)
    .getByRole("link", { name: /We decided/ })
    .click();
  await expect(ada.message(12)).toBeInViewport();
  await expect(current).toContainText("We decided");
  await expect(panel(ada)).toContainText(/Context at #12\s*A reconstruction/);
  await ada.api("DELETE", `/conversations/${id}/messages/12`);
  await expect(ada.page.getByText("We decided")).toHaveCount(0);
  await ada.page.getByRole("link", { name: "Inbox" }).click();
  await expect(outline(ada)).toHaveCount(0);
});

test("someone back from leave catches up, and a stage's summary arrives live", async ({ ada, bo, model }) => {
  const id = await ada.create("While away", bo);
  await ada.api("PATCH", `/conversations/${id}/memory`, { folding: { after: 80, keep: 50, unit: "messages" } });
  await ada.post(id, "Seen already");
  await bo.api("PATCH", `/conversations/${id}/bookmark`, { read_position: 1 });
  for (const line of lines(48, { 4: "We decided to wait three hours." })) await ada.post(id, line);
  await bo.open(`/c/${id}`);
  await bo.button("Catch me up").click();
  await expect(panel(bo)).toContainText(/summing these up.*Messages 2–49.*Decisions\s*#5 Ada: We decided/s);
  (await model.nextSummary()).finish("# The wait\n- Three hours #5");
  await expect(panel(bo).locator(".prose")).toHaveText(/^The wait\s*Three hours #5/);
  await panel(bo).getByRole("link", { name: "#5" }).click();
  await expect(bo.message(5)).toBeInViewport();

  await ada.post(id, "The fiftieth");
  (await model.nextSummary()).finish("# Waiting for partitions\n- Three hours #5");
  await expect(bo.message(51)).toContainText(/Stage summary.*Waiting for partitions/);
  await expect(outline(bo)).toContainText("Waiting for partitions");
});

test("catching up covers what came while the page was open and unread", async ({ ada, bo }) => {
  const id = await ada.create("Left open", bo);
  for (const line of lines(20)) await bo.post(id, line);
  await bo.open(`/c/${id}`);
  await bo.message(1).scrollIntoViewIfNeeded();
  await expect(bo.page.locator(".ways-down button")).toBeVisible();
  for (const line of lines(70)) await ada.post(id, line);
  await expect(bo.message(90)).toBeAttached();
  await bo.manage("Catch me up");
  await expect(panel(bo)).toContainText("Messages 21–90");
});
