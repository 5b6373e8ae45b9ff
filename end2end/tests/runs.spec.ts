import { asked, DIGEST, field, status, textFile } from "../support/apps.ts";
import { expect, test } from "../support/fixtures.ts";

const rows = (person) => person.page.locator(".run-row");

test("a task is started, cancelled, run again and continued, and the history follows", async ({ ada, model }) => {
  await ada.open("/runs");
  await ada.button("New task").click();
  await asked(ada, "Instruction").fill("Count the sheep");
  await asked(ada, "Files (optional)").setInputFiles(textFile("flock.txt", "Dolly and Shaun"));
  await ada.button("Start").click();
  (await model.next()).say("One,");
  await expect(ada.page.locator(".run-output")).toContainText("One,");
  await ada.reload();
  await expect(ada.page.locator(".run-output")).toContainText("One,");
  await ada.button("Cancel run").click();
  await expect(status(ada)).toHaveText("Cancelled");

  await ada.button("Run again").click();
  const again = await model.next();
  expect(again.prompt).toContain("Dolly and Shaun");
  await expect(status(ada)).toHaveText("Running");
  await expect(ada.page.locator(".run-output")).not.toContainText("One,");
  await ada.page.getByRole("link", { name: "Runs", exact: true }).click();
  await expect(rows(ada)).toHaveText([/Count the sheep.*Running/, /Cancelled/]);
  again.finish("Two sheep.");
  await expect(rows(ada).first()).toContainText(/Completed.*120 tokens · [\d.]+ s · Finished/);
  await expect(ada.page.locator(".recent li")).toHaveCount(0);

  await field(ada, "Status").selectOption("Completed");
  await expect(rows(ada)).toHaveCount(1);
  await ada.reload();
  await expect(field(ada, "Status")).toHaveValue("completed");
  await rows(ada).getByRole("link").click();
  await ada.button("More").click();
  await ada.button("Open as a conversation").click();
  await expect(ada.page.locator(".banner")).toContainText("record of a run");
  await expect(ada.button("Unlock")).toHaveCount(0);
  await ada.page.getByRole("link", { name: "Open the run" }).click();
  await ada.button("Continue in chat").click();
  await ada.send("And the goats?");
  expect((await model.next()).prompt).toContain("Two sheep.");
});

test("the history is paged", async ({ ada }) => {
  for (let number = 1; number <= 52; number++) {
    const { id } = await ada.api("POST", "/runs", { instruction: `Task ${number}` });
    await ada.api("POST", `/runs/${id}/cancel`);
  }
  await ada.open("/runs");
  await expect(rows(ada)).toHaveCount(50);
  await ada.button("Older").click();
  await expect(rows(ada).locator("strong")).toHaveText(["Task 2", "Task 1"]);
  await ada.button("Back to the newest").click();
  await expect(rows(ada).first()).toContainText("Task 52");
});

test("a run is authorised and approved on its own page", async ({ ada, model, services }) => {
  await ada.api("POST", "/connections", { name: "Notes", address: services.mcpUrl });
  await ada.api("POST", "/runs", { instruction: "Note that we need milk" });
  await ada.open("/runs");
  (await model.next()).use("notes_connect");
  await rows(ada).getByText("Waiting for you").click();
  await ada.button("Authorise").click();
  (await model.next()).use("notes_add_note", { text: "Buy milk" });
  await expect(ada.page.locator(".request")).toContainText("Buy milk");
  await expect(status(ada)).toHaveText("Waiting for you");
  expect(services.notes).toEqual([]);
  await ada.button("Approve").click();
  (await model.next()).finish("It is noted.");
  await expect(status(ada)).toHaveText("Completed");
  expect(services.notes).toEqual(["Buy milk"]);
});

test("a webhook keeps its file through an edit, takes the rest from its body, and can be paused", async ({
  ada,
  model,
}) => {
  await ada.api("POST", "/apps", DIGEST);
  await ada.open("/runs/triggers");
  await ada.button("New trigger").click();
  await asked(ada, "What it runs").selectOption("Ticket digest");
  await asked(ada, "When").selectOption("When a webhook is called");
  await asked(ada, "Export (optional)").setInputFiles(textFile("tickets.txt", "The printer is on fire"));
  await ada.button("Save").click();
  await ada.button("Edit").click();
  await expect(ada.page.getByRole("dialog")).toContainText("Keeps tickets.txt");
  await ada.page.getByLabel("Tone").selectOption("formal");
  await ada.button("Save").click();
  await expect(ada.page.getByRole("dialog")).toHaveCount(0);

  const url = await ada.page.locator(".triggers code").textContent();
  const call = () => fetch(url, { method: "POST", body: new URLSearchParams({ team: "Ops", lines: "9" }) });
  expect((await call()).ok).toBe(true);
  const { prompt } = await model.next();
  expect(prompt).toMatch(/of Ops in 9 lines.*Be formal/);
  expect(prompt).toContain("The printer is on fire");
  await ada.button("Pause").click();
  await expect(ada.page.locator(".triggers")).toContainText("Paused");
  expect((await call()).ok).toBe(false);
  await ada.api("POST", "/runs", { instruction: "Another run" });
  await ada.page.getByRole("link", { name: "1 run" }).click();
  await expect(rows(ada)).toHaveText([/Ticket digest.*Webhook/s]);
});

test("a schedule's next times follow each choice, and a mistake is named as it is typed", async ({ person }) => {
  const ada = await person("Ada", { timezoneId: "Asia/Shanghai" });
  await ada.open("/runs/triggers");
  await ada.button("New trigger").click();
  await asked(ada, "Instruction").fill("Water the plants");
  await ada.page.getByText("Start and end").click();
  await asked(ada, "Not before").fill("2100-01-01T00:00");
  const times = ada.page.locator(".next-times li");
  for (const [repeat, second] of [
    ["Every few minutes", "2100-01-01 00:15"],
    ["Hourly", "2100-01-01 01:00"],
    ["Daily", "2100-01-02 09:00"],
    ["On weekdays", "2100-01-04 09:00"],
    ["Weekly", "2100-01-11 09:00"],
    ["Monthly", "2100-02-01 09:00"],
  ]) {
    await asked(ada, "Repeat").selectOption(repeat);
    await expect(times.nth(1)).toHaveText(`${second} CST`);
  }
  await asked(ada, "Day of the month").selectOption("Last");
  await asked(ada, "Most runs").fill("2");
  await expect(times).toHaveText(["2100-01-31 09:00 CST", "2100-02-28 09:00 CST"]);
  await ada.button("Save").click();
  await expect(ada.page.locator(".triggers")).toContainText("On the last day of each month at 09:00 · Asia/Shanghai");

  await ada.button("Edit").click();
  await expect(asked(ada, "Repeat")).toHaveValue("monthly");
  await asked(ada, "Repeat").selectOption("Cron expression");
  await asked(ada, "Cron expression").fill("0 9 *");
  await expect(ada.page.locator(".next-times")).toContainText("The cron line needs");
  await asked(ada, "Cron expression").fill("0 9,17 * * *");
  await expect(times).toHaveText(["2100-01-01 09:00 CST", "2100-01-01 17:00 CST"]);
  await ada.button("Save").click();
  await expect(ada.page.locator(".triggers")).toContainText("0 9,17 * * * · Asia/Shanghai");
  await ada.button("Delete").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(ada.page.getByRole("main")).toContainText("None yet");
});
