import { readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures.ts";

const SALES = { name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from("month,sold\nJan,12\nFeb,30\nMar,57\n") };
const CHART = `python3 - <<'END'
import csv, matplotlib.pyplot as plot
sold = {row["month"]: int(row["sold"]) for row in csv.DictReader(open("sales.csv"))}
plot.figure(figsize=(6, 3), dpi=100)
plot.bar(list(sold), sold.values())
plot.savefig("chart.png")
print("total", sum(sold.values()))
END`;

const dialog = (person) => person.page.getByRole("dialog");
const field = (person, name) => dialog(person).getByRole("textbox", { name, exact: true });

test("a CSV becomes a chart in the real sandbox, while a colleague watches", async ({ ada, bo, model }) => {
  const id = await ada.create("Sales", bo);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await ada.page.locator("input[type=file]").setInputFiles(SALES);
  await expect(ada.page.locator(".enclosures .chip")).toHaveText(SALES.name);
  await ada.send("Chart this");
  const first = await model.next();
  expect(first.prompt).toContain("Feb,30");
  first.say("I'll draw it.");
  first.use("run_command", { command: CHART });
  await bo.message(2).locator(".tool summary", { hasText: "Run a command" }).click();
  await expect(bo.message(2).locator(".tool")).toContainText('plot.savefig("chart.png")');

  const second = await model.next();
  expect(second.result).toMatch(/total 99\s+\[chart.png is attached/);
  await expect(bo.message(2).locator(".tool")).toContainText("total 99");
  for (const person of [ada, bo]) await expect(person.message(2).locator("img")).toHaveJSProperty("naturalWidth", 600);
  second.finish("Sales rose each month.");
  await expect(bo.message(2)).toContainText(/I'll draw it.*Run a command.*Sales rose each month/s);

  // A call opens downwards, even at the end of the conversation.
  const line = ada.message(2).locator(".tool summary");
  await expect(ada.page.locator(".meter")).toHaveText(/\d+%$/);
  await ada.page.setViewportSize({ width: 1280, height: 900 });
  const before = await line.boundingBox();
  await line.click();
  await expect(ada.message(2).locator(".tool")).toContainText("total 99");
  expect(Math.abs((await line.boundingBox()).y - before.y)).toBeLessThan(5);

  const download = bo.page.waitForEvent("download");
  await bo.message(2).getByRole("link", { name: "chart.png" }).click();
  expect(readFileSync(await (await download).path(), "latin1")).toContain("Matplotlib version");
  await bo.button("Preview sales.csv").click();
  await expect(dialog(bo)).toContainText(/3 rows.*Mar,57/s);
});

test("Stop ends a running command, and the next one runs", async ({ ada, model }) => {
  await ada.open(`/c/${await ada.create("Slow")}`);
  await ada.send("Wait");
  (await model.next()).use("run_command", { command: "sleep infinity" });
  await expect(ada.message(2).locator(".tool")).toContainText("Running…");
  await ada.button("Stop").click();
  await expect(ada.message(2)).toContainText("Stopped");
  await expect(ada.message(2).locator(".tool")).not.toContainText("Running…");
  await ada.send("Add");
  (await model.next()).use("run_command", { command: "node -p '6 * 7'" });
  expect((await model.next()).result?.trim()).toBe("42");
});

test("an agent and a skill are made in the page, and work by a plan up to a limit", async ({ ada, model }) => {
  await ada.open("/agents/skills");
  await ada.button("Write a skill").click();
  await field(ada, "Name").fill("Release notes");
  await field(ada, "Description").fill("For saying what changed");
  await field(ada, "Instructions").fill("Group by Added and Fixed.");
  await ada.button("Save").click();
  await expect(ada.page.locator(".managed").first()).toContainText("release-notes");

  await ada.open("/agents");
  await ada.button("New agent").click();
  await field(ada, "Name").fill("Editor");
  await field(ada, "Instructions").fill("Be terse.");
  await ada.page.getByLabel("Run a command").uncheck();
  await ada.page.getByLabel("Write a plan first").check();
  await ada.page.getByText("More settings").click();
  await ada.page.getByLabel("Maximum steps").fill("3");
  await ada.button("Save").click();
  await expect(ada.page.locator(".managed").last()).toContainText(/Editor.*Made by Ada/);

  await ada.open("/");
  await ada.button("Agent: Assistant").click();
  await dialog(ada).getByRole("button", { name: "Editor" }).click();
  await ada.button("Skills 1").click();
  await expect(dialog(ada)).toContainText("For saying what changed");
  await ada.page.keyboard.press("Escape");
  await ada.send("What changed?");
  const first = await model.next();
  expect(first.prompt).toContain("Be terse.");
  expect(first.prompt).not.toContain("Group by");
  expect(first.tools).not.toContain("run_command");
  const plan = (done) => ({ steps: [{ title: "Read the skill", done }, { title: "Write" }] });
  const steps = ada.page.getByRole("list", { name: "Plan" }).getByRole("listitem");
  first.use("update_plan", plan(false));
  await expect(steps).toHaveText(["To do: Read the skill", "To do: Write"]);
  (await model.next()).use("load_skill", { name: "release-notes" });
  const third = await model.next();
  expect(third.result).toBe("Group by Added and Fixed.");
  third.use("update_plan", plan(true));
  await expect(steps).toHaveText(["Done: Read the skill", "To do: Write"]);
  await expect(ada.message(2)).toContainText(/Editor.*This turn reached its limit of steps/s);

  await ada.send("@Assistant what do you think?");
  const mentioned = await model.next();
  expect(mentioned.prompt).not.toContain("Be terse.");
  mentioned.finish("Fine.");
  await expect(ada.message(4)).toContainText("Fine.");
  await expect(ada.button("Agent: Editor")).toBeVisible();
});

test("an agent learns when a conversation ends, and what it learnt can be corrected", async ({ ada, model }) => {
  await ada.api("POST", "/agents", { name: "Keeper", memory: true });
  const keeper = ada.page.locator(".managed", { hasText: "Keeper" });
  await ada.open("/agents");
  await keeper.getByRole("button", { name: "Start a conversation" }).click();
  await expect(ada.button("Agent: Keeper")).toBeVisible();
  await ada.send("The export runs at two.");
  (await model.next()).finish("Noted.");
  await expect(ada.message(2)).toContainText("Noted.");
  await ada.manage("End");
  await dialog(ada).getByRole("button", { name: "End" }).click();
  (await model.next()).finish("team #1: The export runs at 02:00.");

  await expect(async () => {
    await ada.open("/agents");
    await keeper.getByRole("button", { name: "Memory" }).click();
    await expect(dialog(ada).getByRole("link", { name: /#1$/ })).toBeVisible({ timeout: 2000 });
  }).toPass();
  await dialog(ada).getByRole("button", { name: "Edit" }).click();
  await field(ada, "What it remembers").fill("The export runs at 03:00.");
  await ada.button("Save").click();
  await expect(dialog(ada).getByRole("listitem")).toContainText("03:00");
  await ada.page.keyboard.press("Escape");
  await keeper.getByRole("button", { name: "Start a conversation" }).click();
  await ada.send("When does it run?");
  expect((await model.next()).prompt).toContain("The export runs at 03:00.");
});

test("an admin sees usage, prices it, and sets a limit that holds", async ({ ada, bo, model }) => {
  await bo.open(`/c/${await bo.create("Bo's own")}`);
  await bo.send("Hello");
  (await model.next()).finish("Hi.");
  await expect(bo.page.locator(".meter")).toHaveText(/\d+%$/);

  await ada.open("/settings/usage");
  await expect(ada.page.getByRole("img", { name: /Tokens by day.*with 120/ })).toBeVisible();
  await expect(ada.page.getByText("Bo's own")).toHaveCount(0);
  await ada.button("Set price").click();
  await dialog(ada).getByLabel("Input tokens").fill("10000");
  await dialog(ada).getByLabel("Output tokens").fill("50000");
  await ada.button("Save").click();
  const row = ada.page.getByRole("table", { name: "By person" }).getByRole("row", { name: /^Bo/ });
  await expect(row.getByRole("cell")).toHaveText(["100", "20", "2.00"]);
  await row.getByRole("button", { name: "Set limit" }).click();
  await dialog(ada).getByLabel("Tokens a month").fill("100");
  await ada.button("Save").click();
  await expect(row).toContainText("100 tokens a month");

  await bo.send("Again");
  await expect(bo.page.locator(".transcript")).toContainText("The token allowance is used up");
  await bo.open("/settings/usage");
  await expect(bo.page.getByRole("table", { name: "By turn" })).toContainText("Bo's own #2");
  await expect(bo.page.getByText("You have reached your limit")).toBeVisible();
});
