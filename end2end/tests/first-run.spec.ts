import { expect, PASSWORD, test } from "../support/fixtures.ts";

function chatGptExport(conversations) {
  const convert = ([title, texts]) => {
    const mapping = { 0: { parent: null, children: ["1"], message: null } };
    texts.forEach((text, index) => {
      const author = { role: index % 2 ? "assistant" : "user" };
      const message = {
        id: title + index,
        author,
        create_time: 1.7e9 + index,
        content: { content_type: "text", parts: [text] },
      };
      mapping[index + 1] = { parent: `${index}`, children: index + 1 < texts.length ? [`${index + 2}`] : [], message };
    });
    return { id: title, title, mapping, current_node: `${texts.length}` };
  };
  return Buffer.from(JSON.stringify(Object.entries(conversations).map(convert)));
}

test.use({ models: "real" });

test("from the first start to a colleague continuing an imported conversation, with the real models", async ({
  server,
  visitor,
}) => {
  test.setTimeout(900_000);
  const download = { timeout: 600_000 };
  const [ada, bo] = [await visitor(), await visitor()];
  const createAccount = async (person, link, name) => {
    await person.open(link);
    await person.page.getByLabel("Name").fill(name);
    await person.page.getByLabel("Password").fill(PASSWORD);
    await person.button("Create account").click();
    await expect(person.page).not.toHaveURL(/welcome/);
    await person.live();
  };
  const setup = await server.nextAddress();
  await createAccount(ada, setup, "Ada");
  await expect(ada.page.getByText("A tiny starter model is answering")).toBeVisible();
  await bo.open(setup);
  await expect(bo.page.getByText("This link was used")).toBeVisible();

  await ada.page.getByRole("link", { name: "Import", exact: true }).click();
  const buffer = chatGptExport({
    Lunch: ["Where should the team eat on Friday?", "Try the noodle bar near the station."],
    Nightly: ["补数跑批异常", "Rerun the job once the partition has arrived."],
    Holiday: ["下周的团建去哪里？", "去爬山吧。"],
  });
  await ada.page
    .locator("input[type=file]")
    .setInputFiles({ name: "conversations.json", mimeType: "application/json", buffer });
  await expect(ada.page.getByText("Imported 6 messages in 3 conversations")).toBeVisible();

  await ada.page.keyboard.press("Control+k");
  await ada.query.fill("数据回填失败");
  await expect(ada.hits.first()).toContainText("补数跑批异常", download);
  await expect(ada.page.locator(".preview")).toContainText("Rerun the job");
  await ada.page.keyboard.press("Enter");
  await expect(ada.page.locator(".message.target")).toContainText("补数跑批异常");

  await ada.button("Share").click();
  await ada.button("Create link").click();
  await ada.button("Invite a colleague who has no account").click();
  await createAccount(bo, await ada.page.getByLabel("Invite", { exact: true }).inputValue(), "Bo");
  await ada.page.keyboard.press("Escape");
  await bo.button("Join conversation").click();
  await expect(bo.message(1)).toContainText("补数跑批异常");
  await bo.live();

  await bo.send("What is the capital of France?");
  await expect(ada.message(3)).toContainText("Bo");
  await expect(ada.message(4)).toContainText("SmolLM2");
  // The reply is sampled, so its wording differs from run to run.
  await expect(ada.message(4).locator(".prose")).not.toBeEmpty(download);
  await expect(ada.page.locator(".streaming")).toHaveCount(0, download);
  await expect(bo.message(4).locator(".prose")).toHaveText(await ada.message(4).locator(".prose").textContent());
});
