import { expect, test } from "../support/fixtures.ts";

test("hits are grouped by conversation, narrowed by filters, and opened by keyboard", async ({ ada, bo }) => {
  const [field, harbour] = [await ada.create("Field trip", bo), await ada.create("Harbour")];
  await ada.post(field, "walrus walrus walrus");
  await ada.post(harbour, "walrus walrus");
  await bo.post(field, "Yesterday we all went to look at a walrus");
  await bo.api("POST", `/conversations/${field}/messages/1/annotations`, { content: "That is no walrus, but a seal" });
  await ada.api("PATCH", `/conversations/${harbour}`, { archived: true });
  await ada.indexed();
  await ada.open(`/c/${field}`);
  await ada.page.keyboard.press("Control+k");
  await ada.query.fill("walrus");

  const dialog = ada.page.getByRole("dialog");
  const group = (name: string) => dialog.getByRole("listbox").getByRole("group", { name }).getByRole("option");
  await expect(group("Field trip")).toHaveCount(3);
  await expect(group("Harbour")).toHaveCount(1);
  await expect(dialog.getByRole("status").first()).toHaveText("4 results");
  await ada.query.press("ArrowUp");
  await expect(group("Harbour")).toHaveAttribute("aria-selected", "true");
  await expect(ada.query).toHaveAttribute("aria-activedescendant", "hit-3");

  await dialog.getByLabel("Archive").selectOption("Only archived");
  await expect(ada.hits).toHaveText([/walrus walrus$/]);
  await dialog.getByLabel("This conversation").check();
  await expect(dialog).toContainText("Nothing found with these filters.");
  await dialog.getByLabel("Archive").selectOption("With archived");
  await dialog.getByLabel("Date").selectOption("Past day");
  await dialog.getByLabel("Author").fill("bo");
  await expect(ada.hits).toHaveCount(2);
  await dialog.getByLabel("Kind").selectOption("Annotation");
  await expect(ada.hits).toHaveText([/^AnnotationBo.*no walrus/]);
  await ada.query.press("Enter");
  await expect(ada.page.locator(".panel")).toContainText("That is no walrus, but a seal");
});

test("a phrase deep in a long answer is shown and marked", async ({ ada }) => {
  const filler = "Each connection waits for the pool. ".repeat(200);
  await ada.import("Outage", [filler, `${filler}Then the connection pool ran dry. ${filler}`]);
  await ada.indexed();
  await ada.open("/");
  await ada.page.keyboard.press("Control+k");
  await ada.query.fill('"connection pool"');
  await expect(ada.hits).toHaveText([/ran dry/]);
  await expect(ada.hits.locator("mark")).toHaveText(["connection pool"]);
});

test("before anything is typed, related conversations are offered", async ({ ada }) => {
  const id = await ada.import("Slow orders query", ["It takes a minute"]);
  const other = await ada.import("Indexes", ["The orders query is slow without one"]);
  await ada.import("Lunch", ["Noodles again"]);
  await ada.indexed();
  await ada.open(`/c/${id}`);
  await ada.page.keyboard.press("Control+k");
  const links = ada.page
    .getByRole("dialog")
    .getByRole("navigation", { name: "Related conversations" })
    .getByRole("link");
  await expect(links).toHaveText(["Indexes"]);
  await links.press("Enter");
  await expect(ada.page).toHaveURL(new RegExp(other));
  await expect(ada.page.getByRole("dialog")).toHaveCount(0);
});
