import { expect, type Person, test } from "../support/fixtures.ts";

const article = (person: Person) => person.page.getByRole("article");
const editor = (person: Person) => person.page.getByRole("textbox", { name: "The document, in Markdown" });
const titles = (person: Person) => person.page.locator(".documents a");

test("a conversation becomes a document that people edit, publish and find", async ({ ada, bo, person, model }) => {
  const [id, cy] = [await ada.create("Backfill", bo), await person("Cy")];
  await ada.post(id, "Why did the nightly backfill fail?");
  await bo.post(id, "The walrus partition arrived two hours late.");
  await ada.open(`/c/${id}`);
  await ada.manage("Archive");
  await ada.button("Open its document").click();
  await expect(ada.page.getByText("The model is writing the summary…")).toBeVisible();
  (await model.nextSummary()).finish("- Upstream data came late. #2");
  await expect(article(ada)).toContainText("Upstream data came late.");

  await bo.open(`/library/${id}`);
  await bo.button("Edit").click();
  await expect(editor(bo)).toHaveValue(/walrus/);
  await editor(bo).press("Control+Home");
  await editor(bo).pressSequentially("Ask the pelican desk.\n\n");
  await expect(article(ada)).toContainText("Ask the pelican desk.");

  await ada.post(id, "How long should the job wait?");
  await bo.post(id, "Three hours, then it pages someone.");
  await expect(ada.page.getByText("The conversation has changed")).toBeVisible();
  await ada.button("Rebuild").click();
  await expect(editor(bo)).toHaveValue(/^Ask the pelican desk\..*Three hours/s);
  await ada.api("DELETE", `/conversations/${id}/messages/2`);
  await expect(editor(bo)).not.toHaveValue(/walrus|Upstream/);
  await bo.button("Done").click();
  await article(bo).getByRole("link", { name: "#4 Bo" }).click();
  await expect(bo.message(4)).toBeVisible();

  await cy.open("/library");
  await expect(cy.page.getByText("No documents yet.")).toBeVisible();
  await ada.button("Publish").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Publish" }).click();
  await expect(ada.page.locator(".about .badge")).toHaveText("Published");
  await ada.indexed();
  await cy.page.getByRole("searchbox").fill("pelican");
  await expect(cy.page.locator(".documents mark")).toHaveText("pelican");
  await titles(cy).click();
  await expect(article(cy)).toContainText("Three hours");
  await expect(article(cy).getByRole("link").or(cy.button("Edit"))).toHaveCount(0);

  await ada.button("More for this document").click();
  await ada.button("Delete").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(ada.page.getByText("No documents yet.")).toBeVisible();
});

test("many documents are made at once and exported, and an admin sets the idle period", async ({ ada }) => {
  for (const title of ["Tea", "Coffee", "Cocoa"]) await ada.import(title, [`How is ${title} best brewed?`]);
  await ada.open("/");
  await ada.page.getByRole("link", { name: "Library" }).click();
  const dialog = ada.page.getByRole("dialog");
  await ada.button("Make documents").click();
  await dialog.getByRole("button", { name: "Make documents" }).click();
  await expect(dialog.getByRole("alert")).toContainText("nothing to make");
  await dialog.getByLabel("Tea").check();
  await dialog.getByRole("button", { name: "Make documents" }).click();
  await expect(titles(ada)).toHaveText(["Tea"]);

  await ada.button("Make documents").click();
  await dialog.getByLabel("From").selectOption("All my conversations");
  // Held back, so that the progress can be seen however quick the work is.
  await ada.page.route("**/document-builds", (route) =>
    route.request().method() === "GET" ? route.abort() : route.continue(),
  );
  await dialog.getByRole("button", { name: "Make documents" }).click();
  await expect(ada.page.getByRole("progressbar")).toBeVisible();
  await ada.page.unrouteAll();
  await expect(titles(ada)).toHaveCount(3);
  await expect(ada.page.getByRole("progressbar")).toHaveCount(0);
  const [download] = await Promise.all([
    ada.page.waitForEvent("download"),
    ada.page.getByRole("link", { name: "Export" }).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^cothread-library-.*\.zip$/);

  await ada.open("/settings/archiving");
  await ada.page.getByLabel("Days without a message").fill("7");
  await ada.button("Save").click();
  await expect(ada.page.getByText("Saved.")).toBeVisible();
  expect(await ada.api("GET", "/archive-settings")).toEqual({ idle_days: 7 });
});
