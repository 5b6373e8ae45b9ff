import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Person } from "../support/fixtures.ts";
import { Telegram, TOKEN } from "../support/telegram.ts";

const test = base.extend<{ telegram: Telegram }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  telegram: async ({}, use) => {
    const telegram = new Telegram();
    await telegram.start();
    await use(telegram);
    telegram.stop();
  },
});

async function expectAccessible({ page }: Person): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("an admin connects Telegram and allows someone, who then links their account", async ({
  ada,
  bo,
  model,
  telegram,
}) => {
  const { page } = ada;
  await ada.open("/settings/gateways");
  await page.getByRole("link", { name: "Telegram" }).click();
  await page.getByText("Another address").click();
  await page.getByLabel("API address").fill(telegram.url);
  await page.getByLabel("Bot token").fill("1:wrong");
  await ada.button("Test and connect").click();
  await expect(page.getByRole("alert")).toHaveText("Telegram refused the token.");
  await page.getByLabel("Bot token").fill(TOKEN);
  await ada.button("Test and connect").click();
  await expect(page.locator(".managed .badge")).toHaveText("Connected");
  await expect(page.getByLabel("Bot token")).toBeHidden();
  await ada.button("Test").click();
  await expect(page.getByText("The bot is helper_bot.")).toBeVisible();

  telegram.say(7, "Bo", "Hello?");
  await expect(page.getByText("got no answer")).toBeVisible();
  await expectAccessible(ada);
  await ada.button("Allow").click();
  await expect(page.getByText("got no answer")).toBeHidden();
  telegram.say(7, "Bo", "When is lunch?");
  (await model.next()).finish("At **noon**.");
  await expect.poll(() => telegram.shown).toContain("At <b>noon</b>.");
  const address = /href="([^"]+)"/.exec(telegram.shown)?.[1] ?? "";
  await ada.open(address);
  await expect(page.locator(".banner")).toContainText("also go to the direct chat with Bo");
  await ada.send("And dinner?");
  (await model.next()).finish("At six.");
  await expect.poll(() => telegram.shown).toMatch(/<b>Ada<\/b>.*And dinner\?.*At six\./s);

  await bo.open("/settings");
  await bo.button("Link").click();
  const command = await bo.page.getByLabel("Message with your code").inputValue();
  await expectAccessible(bo);
  telegram.say(7, "Bo", command);
  await expect(bo.page.getByText("Linked as Bo")).toBeVisible();
  await expect(ada.composer).toBeHidden();
  await bo.page.getByLabel("Tell me there when someone mentions me").check();
  await bo.open(address);
  await expect(bo.texts).toHaveText(["When is lunch?", "At noon.", "And dinner?", "At six."]);
  await ada.post(await ada.create("Menu", bo), "What do you think, @Bo?");
  await expect.poll(() => telegram.shown).toContain("mentioned you in <b>Menu</b>");
});

test("a gateway shows its failure, and is changed, paused and removed", async ({ person, telegram }) => {
  const ada = await person("Ada", { colorScheme: "dark", reducedMotion: "reduce" });
  const [{ page }, status] = [ada, ada.page.locator(".managed .badge")];
  await ada.api("POST", "/gateways", { kind: "telegram", token: TOKEN, api_url: telegram.url, allowed_users: ["7"] });
  await ada.open("/settings/gateways");
  await expect(status).toHaveText("Connected");
  await ada.button("Edit").click();
  await page.getByLabel("It answers").selectOption("Mentions only");
  await page.getByText("Who may use it").click();
  await page.getByLabel("Blocked people").fill("8\n9");
  await expectAccessible(ada);
  await ada.button("Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const { items } = await ada.api<{ items: { fields: object }[] }>("GET", "/gateways");
  expect(items[0].fields).toMatchObject({ trigger: "mentions", allowed_users: ["7"], blocked_users: ["8", "9"] });

  telegram.revoke();
  await expect(status).toHaveText("Can't connect");
  await expect(page.locator(".managed .error")).toContainText("Telegram refused the token.");
  await expectAccessible(ada);
  await ada.button("Pause").click();
  await expect(status).toHaveText("Paused");
  await ada.button("Remove").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("There is no gateway yet.")).toBeVisible();

  for (const [service, pasted] of [
    ["slack", "socket_mode_enabled: true"],
    ["feishu", "im:message:send_as_bot"],
  ]) {
    await ada.open(`/settings/gateways/${service}`);
    await expect(page.locator(".sample")).toContainText(pasted);
    await expectAccessible(ada);
  }
});
