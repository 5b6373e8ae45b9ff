import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "../support/fixtures.ts";
import { transcript } from "../support/transcript.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const file = (name, text) => ({ name, mimeType: "application/json", buffer: Buffer.from(text) });

async function seriousFaults(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations.filter(({ impact }) => impact === "serious" || impact === "critical");
}

async function saved(page, name, path) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  await download.saveAs(path);
  return download.suggestedFilename();
}

test("several files come in at once, and a tool call opens to its input and output", async ({ ada }) => {
  await ada.open("/import");
  const files = [
    file("a.jsonl", transcript("Fix the retry")),
    file("b.json", "[{,}]"),
    file("c.jsonl", transcript("Next")),
  ];
  await ada.page.locator("input[type=file]").setInputFiles(files);
  const report = ada.page.getByRole("status").filter({ hasText: "Imported 6 messages in 2 conversations" });
  await expect(report.getByRole("listitem").filter({ hasText: "b.json" })).toContainText("line 1");
  await report.getByRole("link", { name: "Fix the retry" }).click();

  for (const load of [async () => {}, () => ada.reload()]) {
    await load();
    const call = ada.message(2).locator(".tool");
    await expect(call).toHaveText(/Bash.*cargo test.*Failed/);
    await call.locator("summary").press("Enter");
    await expect(call.locator("pre")).toHaveText(["cargo test\n<b>again</b>", "1 failed: retry_backs_off"]);
  }
  expect(await seriousFaults(ada.page)).toEqual([]);
  await ada.select(ada.message(2).locator(".steps"), "tests first");
  await ada.page.locator(".bubble").getByRole("button", { name: "Annotate" }).click();
  await ada.page.keyboard.type("All of them?");
  await ada.page.keyboard.press("Enter");
  await expect(ada.button("1 annotation")).toBeVisible();
});

test("a followed transcript grows on the page", async ({ ada }) => {
  const lines = transcript("Fix the retry").split("\n");
  const through = (count) => ada.api("POST", "/imports", `${lines.slice(0, count).join("\n")}\n`);
  await ada.open(`/c/${(await through(2)).conversations[0].id}`);
  await through(3);
  const call = ada.message(2).locator(".tool");
  await expect(call).toContainText("No result");
  await call.locator("summary").click();
  await through(5);
  await expect(call).toContainText("retry_backs_off");
  await expect(ada.message(2)).toContainText("I will run the tests first.");
  await expect(ada.message(3)).toContainText("The backoff is the cause.");
});

test("an exported page opens by itself, shows its picture, and runs and loads nothing", async ({
  ada,
  visitor,
}, info) => {
  const id = (await ada.api("POST", "/imports", transcript("Fix the retry"))).conversations[0].id;
  const upload = await ada.page.request.post(
    new URL(`/api/v1/conversations/${id}/attachments?name=dot.png`, ada.origin).href,
    {
      headers: { authorization: `Bearer ${ada.token}` },
      data: Buffer.from(PIXEL, "base64"),
    },
  );
  const markup = `<img src=x onerror="document.title='ran'"> ![a](http://127.0.0.1:9/a.png)`;
  await ada.post(id, markup, { attachments: [(await upload.json()).id] });
  await ada.open(`/c/${id}`);
  await expect(ada.message(4).locator("img")).toHaveJSProperty("naturalWidth", 1);
  await ada.manage("Export");
  await expect(ada.page.locator("#more-here")).toBeHidden();
  expect(await seriousFaults(ada.page)).toEqual([]);
  expect(await saved(ada.page, "Web page", info.outputPath("page.html"))).toBe("Fix the retry.html");

  const { page } = await visitor();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`file://${info.outputPath("page.html")}`);
  await expect(page.locator("#m4 img")).toHaveJSProperty("naturalWidth", 1);
  await page.locator(".tool summary").click();
  await expect(page.getByText("retry_backs_off")).toBeVisible();
  expect([await page.title(), requests.filter((url) => !/^(file|data):/.test(url))]).toEqual(["Fix the retry", []]);
  expect(await seriousFaults(page)).toEqual([]);
});

test("everything leaves as one zip and comes in at a colleague's; a visitor saves only the excerpt", async ({
  ada,
  bo,
  visitor,
}, info) => {
  const id = await ada.import("Plan", ["Ship Falcon", "Private"]);
  await ada.open("/settings");
  await saved(ada.page, "Export everything", info.outputPath("all.zip"));
  await bo.open("/import");
  await bo.page.locator("input[type=file]").setInputFiles(info.outputPath("all.zip"));
  await expect(bo.page.getByText("Imported 2 messages in 1 conversation")).toBeVisible();

  const terms = { role: "visitor", anonymous: true, positions: [1], masks: ["Falcon"] };
  const outsider = await visitor();
  await outsider.open((await ada.api("POST", `/conversations/${id}/shares`, terms)).url);
  await outsider.page.getByText("Save a copy").click();
  await saved(outsider.page, /^Markdown/, info.outputPath("excerpt.md"));
  expect(readFileSync(info.outputPath("excerpt.md"), "utf8")).toMatch(/Ship █████\s*$/);
});

test("a read-only token that expires is made and listed, and the reference is one click away", async ({ bo }) => {
  await bo.open("/settings");
  await bo.page.getByLabel("What it is for").fill("Search agent");
  await bo.page.getByLabel("Access").selectOption("Read only");
  await bo.page.getByLabel("Expires").selectOption("In a week");
  await bo.button("Create token").click();
  await expect(bo.page.locator("li", { hasText: "Search agent" })).toContainText(/Read only.*expires/);
  expect((await bo.api("GET", "/tokens")).items[1]).toMatchObject({ read_only: true, expired: false });

  await bo.page.getByRole("link", { name: "API reference" }).click();
  const operation = bo.page.locator("#post_message");
  await operation.locator("summary").click();
  await expect(operation).toContainText(`--json '{"client_id":"…","content":"…"}'`);
  expect(await seriousFaults(bo.page)).toEqual([]);
  await operation.getByRole("link", { name: "Message", exact: true }).first().click();
  await expect(bo.page.locator("section:target")).toContainText("author_type");
});
