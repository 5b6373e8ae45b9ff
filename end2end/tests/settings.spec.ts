import { OFFICE_HOST } from "../support/chromium.ts";
import { expect, PASSWORD, test } from "../support/fixtures.ts";

test("signing in and Copy work over plain HTTP on an office network", async ({ ada, visitor, server }) => {
  const id = await ada.create("Office");
  await ada.post(id, "```sh\necho hello\n```");
  const office = await visitor();
  await office.open(`${server.url.replace("127.0.0.1", OFFICE_HOST)}/c/${id}/m/1`);
  expect(await office.page.evaluate(() => isSecureContext)).toBe(false);
  await office.page.getByLabel("Name").fill("ada");
  await office.page.getByLabel("Password").fill("not the password");
  await office.page.keyboard.press("Enter");
  await expect(office.page.getByRole("alert")).toHaveText("The name or the password is wrong.");
  await office.page.getByLabel("Password").fill(PASSWORD);
  await office.page.keyboard.press("Enter");
  await expect(office.message(1)).toHaveClass(/target/);
  await office.live();

  const pasted = async () => {
    await office.composer.fill("");
    await office.composer.press("ControlOrMeta+v");
    return office.composer;
  };
  await office.button("Copy").click();
  await expect(await pasted()).toHaveValue("echo hello");
  await office.button("Share").click();
  await office.button("Create link").click();
  await office.page.getByRole("dialog").getByRole("button", { name: "Copy", exact: true }).click();
  await office.page.keyboard.press("Escape");
  await expect(await pasted()).toHaveValue(new RegExp(`^http://${OFFICE_HOST}:\\d+/s/\\w+$`));

  await office.page.getByRole("link", { name: "Settings" }).click();
  await office.button("Sign out").click();
  await expect(office.page).toHaveURL(/sign-in/);
});

test("a token is shown once and can be revoked, and a password can be changed", async ({ bo }) => {
  await bo.open("/settings");
  await bo.page.getByLabel("What it is for").fill("Nightly script");
  await bo.button("Create token").click();
  await expect(bo.page.getByRole("textbox", { name: "API tokens" })).toHaveValue(/^ct_/);
  await bo.page.locator("li", { hasText: "Nightly script" }).getByRole("button", { name: "Revoke" }).click();
  await bo.page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(bo.page.getByText("Nightly script")).toHaveCount(0);

  await bo.page.getByLabel("Current password").fill(PASSWORD);
  await bo.page.getByLabel("New password").fill("battery staple");
  await bo.button("Change password").click();
  await expect(bo.page.getByText("Your password has been changed")).toBeVisible();
  await bo.open("/settings/models");
  await expect(bo.page.getByText("Only an admin can do this")).toBeVisible();
});

test.describe("with no model named at start", () => {
  test.use({ models: "none", settings: { COTHREAD_EMBEDDING_MODEL: "./no-such-folder" } });

  test("an admin lists, tests and saves a provider, whose key is never shown again", async ({ ada, bo, model }) => {
    await bo.open("/");
    await ada.open("/");
    await ada.page.getByRole("link", { name: "Connect a real model" }).click();
    await ada.button("OpenAI-compatible").click();
    await ada.page.getByLabel("Address").fill(model.url);
    await ada.page.getByLabel("API key").fill("sk-very-secret");
    await ada.button("List models").click();
    await expect(ada.page.getByText("The provider has 2 models")).toBeVisible();
    await ada.page.getByLabel("Model", { exact: true }).fill("mock-large");
    await ada.button("Test").click();
    (await model.next()).finish("Hello there");
    await expect(ada.page.getByText(/answered in \d+ ms: Hello there/)).toBeVisible();
    await ada.button("Save").click();
    await expect(ada.page.getByText("In use", { exact: true })).toBeVisible();
    await ada.reload();
    await ada.button("Edit").click();
    await expect(ada.page.getByLabel("API key")).toHaveValue("");
    expect(await ada.page.content()).not.toContain("sk-very-secret");

    await expect(bo.page.locator(".composer")).toContainText("mock-large");
    await expect(bo.page.getByText("starter model")).toHaveCount(0);
    await bo.send("Hi");
    expect((await model.next()).key).toBe("Bearer sk-very-secret");
  });

  test("without the embedding model, search by word works and the page says why", async ({ ada }) => {
    await ada.import("Words", ["The walrus is asleep"]);
    await ada.open("/");
    await ada.button("Search").click();
    await ada.query.fill("walrus");
    await expect(ada.hits).toContainText("The walrus is asleep");
    await expect(ada.page.locator("dialog .notice")).toContainText(/by word only.*no-such-folder/);
  });
});

test("a broken file names its cause on the import page", async ({ ada }) => {
  await ada.open("/import");
  const buffer = Buffer.from('[{"title": "A", "mapping": {}},,]');
  await ada.page
    .locator("input[type=file]")
    .setInputFiles({ name: "conversations.json", mimeType: "application/json", buffer });
  await expect(ada.page.getByRole("alert")).toContainText(/line 1/i);
});

test("the language follows the browser until it is chosen, and so does the theme", async ({ person }) => {
  const ada = await person("Ada", { locale: "zh-CN" });
  await ada.open("/settings");
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("设置");
  await ada.button("深色").click();
  await expect(ada.page.locator("html")).toHaveCSS("color-scheme", "dark");
  await ada.live();
  await ada.button("English").click();
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("Settings");
});
