import { expect, PASSWORD, test } from "../support/fixtures.ts";

const KEY = `sk-proj-${"aB3dE5fG7h".repeat(5)}`;
const dialog = (person) => person.page.getByRole("dialog");
const madeLink = (person) => dialog(person).getByLabel("Link", { exact: true }).inputValue();

async function incident(ada, model) {
  const id = await ada.create("Incident");
  await ada.post(id, "Private small talk");
  await ada.post(id, `Project Nimbus fails with ${KEY}. Mail ops@corp.test`, { ask: true });
  (await model.next()).finish(`Rotate the key of NIM**BUS**.\n\n\`\`\`sh\nrotate ${KEY}\n\`\`\``);
  await expect.poll(async () => (await ada.api("GET", `/conversations/${id}/messages/3`)).status).toBe("sent");
  return id;
}

test("an excerpt is chosen, previewed, read with no script, kept current and revoked", async ({
  ada,
  model,
  visitor,
}) => {
  const id = await incident(ada, model);
  await ada.open(`/c/${id}`);
  await ada.choose(3, "Share an excerpt");
  const preview = ada.page.getByRole("region", { name: "What the visitor gets" });
  await expect(preview.locator(".prose")).toHaveText([/Project Nimbus fails with █+\. Mail █+/, /rotate █+/]);
  await dialog(ada).getByLabel("E-mail ops@corp.test").uncheck();
  await expect(preview).toContainText("ops@corp.test");
  await ada.select(preview.locator(".prose").first(), "Nimbus");
  await dialog(ada).locator(".bubble").getByRole("button").click();
  await expect(preview).not.toContainText(/nimbus/i);
  await dialog(ada).getByLabel("Other text to hide").fill("Nimbis");
  await ada.page.keyboard.press("Enter");
  await expect(dialog(ada).getByText("Not found: Nimbis")).toBeVisible();
  await dialog(ada).getByLabel("Other text to hide").fill("the key of");
  await ada.page.mouse.click(2, 2);
  await dialog(ada).getByLabel("Who can open it").selectOption("Anyone with the link");
  await ada.button("Create link").click();
  const link = await madeLink(ada);
  const previewed = await preview.locator(".prose").allTextContents();

  const [plain, live] = [await visitor({ javaScriptEnabled: false }), await visitor()];
  const source = await (await plain.page.goto(link)).text();
  expect(source).not.toMatch(/nimbus|sk-proj|small talk|the key of/i);
  await expect(plain.page.locator(".prose")).toHaveText(previewed);
  await expect(plain.page.locator('meta[property="og:description"]')).toHaveAttribute("content", /^Project █+ fails/);

  await live.open(link);
  await ada.api("PATCH", `/conversations/${id}/messages/2`, { content: "Reworded" });
  await expect(live.page.getByText("A message was withheld")).toBeVisible();
  await expect(live.page.locator("main")).not.toContainText(/Reworded|Project/);

  await ada.open("/settings/shares");
  await expect(ada.page.locator(".links li")).toContainText(/Incident.*Excerpt, 2 messages.*Used \d times/);
  await ada.button("Revoke").press("Enter");
  await expect(ada.button("Cancel")).toBeFocused();
  await ada.button("Revoke").click();
  await expect(live.page.getByText("This link no longer works")).toBeVisible();
  await expect(ada.page.getByText("You have made no links")).toBeVisible();
});

test("an excerpt takes three clicks and needs sign-in", async ({ ada, bo, model, visitor }) => {
  await ada.open(`/c/${await incident(ada, model)}`);
  for (const name of ["Share", "Share an excerpt", "Create link"]) await ada.button(name).click();
  const stranger = await visitor();
  await stranger.open(await madeLink(ada));
  await expect(stranger.page).toHaveURL(/sign-in/);
  await stranger.page.getByLabel("Name").fill("Bo");
  await stranger.page.getByLabel("Password").fill(PASSWORD);
  await stranger.button("Sign in").click();
  await expect(stranger.page.locator(".prose")).toHaveText([/small talk/, /with █+/, /Rotate/]);
  expect((await bo.api("GET", "/conversations")).items).toEqual([]);
});

test("a live excerpt behind a password gets finished messages, with new secrets hidden", async ({
  ada,
  model,
  visitor,
}) => {
  const id = await incident(ada, model);
  const terms = { role: "visitor", anonymous: true, password: "开门 sesame", positions: [3], live: true };
  const { url } = await ada.api("POST", `/conversations/${id}/shares`, terms);
  const [plain, live] = [await visitor({ javaScriptEnabled: false }), await visitor()];
  for (const reader of [plain, live]) {
    expect(await (await reader.page.goto(url)).text()).not.toContain("Incident");
    for (const password of ["wrong", terms.password]) {
      await reader.page.getByLabel("Password").fill(password);
      await reader.button("Open").click();
      await expect(
        reader.page.getByText(password === "wrong" ? "That is not the password" : "Rotate the key"),
      ).toBeVisible();
    }
  }
  await live.live();
  await ada.post(id, "Does postgres://app:Tr0ub4dor@db/x work?", { ask: true });
  (await model.next()).finish("Yes, but change tr0ub4dor.");
  await expect(live.page.locator(".prose")).toHaveText([/Rotate/, /app:█+@db/, /^Yes, but change █+\./]);
});

test("a guest joins with a name, and has that one conversation", async ({ ada, model, visitor }) => {
  const id = await ada.create("With a guest");
  await ada.open(`/c/${id}`);
  await ada.button("Share").click();
  await dialog(ada).getByLabel("Who can open it").selectOption("Anyone with the link");
  await dialog(ada).getByLabel("Expires").selectOption("In a day");
  await ada.button("Create link").click();
  const guest = await visitor();
  await guest.open(await madeLink(ada));
  await guest.page.getByLabel("Your name").fill("Ada");
  await guest.button("Join conversation").click();
  await expect(guest.page).toHaveURL(/\/c\//);
  await guest.live();
  await guest.send("Hello");
  expect((await model.next()).messages.at(-1).content).toBe("Ada (guest): Hello");
  await expect(ada.message(1).locator("header strong")).toHaveText("Ada (guest)");
  await expect(guest.page.getByRole("link", { name: /New conversation|Import/ })).toHaveCount(0);
  await expect(dialog(ada).locator(".people li")).toHaveCount(2);
  await ada.button("Revoke").click();
  await ada.button("Revoke").click();
  await expect(guest.page.getByText("you were removed")).toBeVisible();
});

test("someone is added by name, made a visitor, locked out of writing and handed the conversation", async ({
  ada,
  bo,
  model,
}) => {
  const id = await incident(ada, model);
  await ada.api("POST", `/conversations/${id}/shares`, { role: "visitor", positions: [3] });
  await Promise.all([ada.open(`/c/${id}`), bo.open("/")]);
  await ada.button("Share").click();
  await ada.button("Add Bo").click();
  await bo.page.getByRole("link", { name: /^Incident/ }).click();
  await expect(bo.message(1)).toContainText("small talk");

  await dialog(ada).getByLabel("Role of Bo").selectOption("Visitor: Excerpt, 1 message");
  await expect(bo.page.locator(".excerpt .prose")).toHaveText([/rotate █+/]);
  await expect(bo.composer).toHaveCount(0);
  await dialog(ada).getByLabel("Role of Bo").selectOption("Collaborator");
  await bo.composer.fill("Unsent");

  await ada.page.keyboard.press("Escape");
  await ada.manage("Lock (read-only)");
  await expect(bo.page.getByText("The owner has locked")).toBeVisible();
  await ada.button("Unlock").click();
  await expect(bo.composer).toHaveValue("Unsent");

  await ada.button("Share").click();
  await dialog(ada).getByLabel("Role of Bo").selectOption("Make owner…");
  await ada.button("Hand over").click();
  await expect(bo.button("Share")).toBeVisible();
  await expect(ada.button("Create link")).toHaveCount(0);
});

test("a file is attached, downloaded, and in an excerpt only if ticked", async ({ ada, visitor }) => {
  await ada.open(`/c/${await ada.create("Files")}`);
  const file = { name: "配置 notes.txt", mimeType: "text/plain", buffer: Buffer.from(`key: ${KEY}\n`) };
  await ada.page.locator("input[type=file]").setInputFiles(file);
  await expect(ada.page.locator(".enclosures .chip")).toHaveText(file.name);
  await ada.button("Team").click();
  await ada.send("Settings attached");
  await ada.choose(1, "Share an excerpt");
  const preview = ada.page.getByRole("region", { name: "What the visitor gets" });
  await expect(preview).toContainText("Settings attached");
  await expect(preview).not.toContainText(file.name);
  await dialog(ada)
    .getByLabel(/^Include/)
    .check();
  await expect(preview).toContainText(file.name);
  await dialog(ada).getByLabel("Who can open it").selectOption("Anyone with the link");
  await ada.button("Create link").click();
  const reader = await visitor();
  await reader.open(await madeLink(ada));
  const [download] = await Promise.all([
    reader.page.waitForEvent("download"),
    reader.page.getByText(file.name).click(),
  ]);
  expect(download.suggestedFilename()).toBe(file.name);
  expect((await (await download.createReadStream()).toArray()).join("")).toMatch(/^key: █+\n$/);
});
