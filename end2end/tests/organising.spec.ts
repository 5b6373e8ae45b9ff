import { expect, test } from "../support/fixtures.ts";

const listed = (person) =>
  person.page.locator(".recent ul").last().locator("li :is(.row, .stacked) > span:first-child");
const show = (person, label) => person.page.getByLabel("Which conversations to list").selectOption(label);

test("tags, pins, the archive and the filters", async ({ ada, bo }) => {
  const [mine, shared, open] = [await ada.create("Mine"), await bo.create("Shared", ada), await bo.create("Open")];
  for (const id of [mine, shared]) await ada.post(id, "walrus");
  await ada.open(`/c/${shared}`);
  await bo.open(`/c/${open}`);
  await bo.button("Share").click();
  await bo.page.getByLabel("Open it to everyone").check();
  await expect(listed(ada)).toHaveCount(3);
  for (const [filter, title] of [
    ["Mine", "Mine"],
    ["Shared with me", "Shared"],
    ["Open to the workspace", "Open"],
  ]) {
    await show(ada, filter);
    await expect(listed(ada)).toHaveText([title]);
  }

  await ada.manage("Edit tags");
  await ada.page.getByLabel("Tags", { exact: true }).fill("#data，补数");
  await ada.button("Save").click();
  await ada.button("#补数").click();
  await expect(listed(ada)).toHaveText(["Shared"]);
  await ada.indexed();
  await ada.page.keyboard.press("Control+k");
  await ada.query.fill("walrus");
  await expect(ada.hits).toHaveCount(2);
  await ada.page.getByRole("combobox", { name: "Tags" }).selectOption("#data");
  await expect(ada.page.getByRole("listbox").getByRole("group")).toHaveText([/^Shared/]);
  await ada.page.keyboard.press("Escape");

  await show(ada, "Recent");
  await ada.manage("Pin");
  await expect(ada.page.locator(".recent h2 + ul")).toContainText("Shared");
  await ada.page.getByRole("link", { name: "Mine" }).click();
  await expect(ada.button("Share")).toBeVisible();
  await ada.manage("Archive");
  await expect(listed(ada)).toHaveText(["Open"]);
  await ada.button("Team").click();
  await ada.send("Back again");
  await expect(listed(ada)).toHaveText(["Mine", "Open"]);
});

test("a fork links back, and a deleted conversation is restored or erased", async ({ ada, bo }) => {
  const id = await ada.create("Original", bo);
  for (const text of ["One", "Two", "Three"]) await ada.post(id, text);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await bo.choose(2, "Fork from here");
  await expect(bo.page.getByRole("link", { name: "Forked from Original #2" })).toBeVisible();
  await expect(bo.texts).toHaveText(["One", "Two"]);

  const trash = async () => {
    await ada.manage("Delete");
    await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(listed(bo)).toHaveCount(1);
    await show(ada, "Trash");
  };
  await trash();
  await ada.button("Restore").click();
  await expect(ada.texts).toHaveCount(3);
  await expect(listed(bo)).toHaveCount(2);
  await ada.live();
  await trash();
  await ada.button("Erase for good").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Erase for good" }).click();
  await expect(bo.page.getByText("This message was deleted.")).toHaveCount(2);
  await expect(listed(ada)).toHaveCount(0);
});

test("a disabled account's page closes", async ({ ada, bo }) => {
  await bo.open(`/c/${await ada.create("Shared", bo)}`);
  await ada.open("/settings/people");
  await ada.button("Disable").click();
  await expect(bo.page).toHaveURL(/sign-in/);
});
