import { asked, DIGEST, field, status, textFile } from "../support/apps.ts";
import { test } from "../support/clock.ts";
import { expect } from "../support/fixtures.ts";

const changes = (person, kind) => person.page.locator(`.differences .${kind}`);

test("a chat becomes an app, whose scheduled run fails, is debugged, and is fixed by a second version", async ({
  person,
  model,
  clock,
}) => {
  test.slow();
  const ada = await person("Ada", { timezoneId: "America/Chicago" });
  await ada.open(`/c/${await ada.create("Tickets")}`);
  await ada.send("Report on the open tickets of Payments");
  (await model.next()).finish("Payments has 4 open tickets.");
  await expect(ada.message(2)).toContainText("4 open tickets");

  await ada.manage("Save as App");
  await expect(ada.page.getByRole("dialog")).toContainText("The builder is reading");
  const proposal = { name: "Report", prompt: "Report on {{team}}.", inputs: [{ name: "team", type: "text" }] };
  const building = await model.next();
  expect(building.prompt).toContain("open tickets of Payments");
  building.finish(JSON.stringify({ ...proposal, tools: ["search_history"] }));
  await asked(ada, "Name").fill("Ticket report");
  await asked(ada, "Label in the form").fill("Team");
  await expect(asked(ada, "Search the history")).toBeChecked();
  await expect(asked(ada, "Run a command")).not.toBeChecked();
  expect((await ada.api("GET", "/apps")).items).toEqual([]);
  await ada.button("Save app").click();
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("Ticket report");

  await ada.button("New trigger").click();
  await asked(ada, "Team").fill("Billing");
  await expect(asked(ada, "Time zone")).toHaveValue("America/Chicago");
  await asked(ada, "Time").fill("07:30");
  await expect(ada.page.locator(".next-times li")).toHaveText(Array(5).fill(/ 07:30 C[SD]T$/));
  const times = await ada.page.locator(".next-times li").allTextContents();
  await ada.button("Save").click();
  const trigger = ada.page.locator(".triggers li");
  await expect(trigger).toContainText(`Every day at 07:30 · America/ChicagoNext: ${times[0]}`);

  const due = (await ada.api("GET", "/triggers")).items[0].next.map(({ at }) => new Date(at));
  clock.set(due[0]);
  const first = await model.next();
  expect(first.prompt).toContain("Report on Billing.");
  await expect(ada.page.locator(".run-row")).toContainText("Running");
  first.think("The history may have them.");
  first.say("Looking for tickets.");
  first.use("search_history", { query: "tickets" });
  (await model.next()).refuse(400, "The request names no period");
  await expect(ada.page.locator(".run-row")).toContainText(/Failed.*Schedule · Version 1/);
  await expect(trigger).toContainText(`Next: ${times[1]}`);

  await ada.page.getByRole("link", { name: "Inbox" }).click();
  await ada.page.locator(".notices a").click();
  await expect(status(ada)).toHaveText("Failed");
  await expect(ada.page.locator(".run-output")).toContainText("Looking for tickets.");
  await expect(ada.page.locator(".run-failure")).toContainText("names no period");

  await ada.button("Replay").click();
  const [steps, current] = [ada.page.locator(".timeline > li > button strong"), ada.page.locator(".moment-body")];
  const tool = "Search the history";
  await expect(steps).toHaveText(["Instruction", "Reasoning", "Reply", `Call: ${tool}`, `Result: ${tool}`, "Error"]);
  await expect(current).toHaveText("Report on Billing.");
  await ada.button("Next step").click();
  await expect(current).toHaveText("The history may have them.");
  await ada.page.keyboard.press("ArrowDown");
  await ada.page.keyboard.press("ArrowDown");
  await expect(current).toHaveText("querytickets");
  await ada.page.keyboard.press("End");
  await expect(current).toContainText("names no period");
  await expect(ada.page.locator(".timeline [aria-current] > button")).toBeFocused();

  await ada.api("POST", "/apps", { name: "A newer app", prompt: "Say hello." });
  await ada.button("Debug in chat").click();
  await expect(ada.page.locator(".transcript")).toContainText(/Report on Billing.*Looking for.*names no period/s);
  await ada.send("Try again, for the last week only");
  const debugging = await model.next();
  expect(debugging.prompt).toMatch(/Report on Billing.*Looking for tickets.*names no period/);
  debugging.finish("Billing had 2 last week.");
  await expect(ada.texts.last()).toHaveText("Billing had 2 last week.");

  await ada.manage("Save into existing App");
  await expect(ada.page.locator(".app-choice strong")).toHaveText(["Ticket report", "A newer app"]);
  await ada.page.locator(".app-choice").first().click();
  const inputs = [{ name: "team", type: "text", label: "Team" }];
  (await model.next()).finish(JSON.stringify({ name: "Ticket report", inputs, prompt: "Report on {{team}}'s week." }));
  await expect(changes(ada, "removed")).toHaveText(["Removed: Report on {{team}}."]);
  await expect(changes(ada, "added")).toHaveText(["Added: Report on {{team}}'s week."]);
  await ada.button("Save new version").click();
  await expect(ada.page.locator(".app-form")).toContainText("Version 2");

  clock.set(due[1]);
  const second = await model.next();
  expect(second.prompt).toContain("Report on Billing's week.");
  second.finish("Billing had 3.");
  await expect(ada.page.locator(".run-row")).toHaveText([/Completed.*Version 2 · 120 tokens/, /Failed.*Version 1/]);
});

test("a phrase wakes the builder, and its proposal is reworked before it is saved", async ({ ada, model }) => {
  await ada.open(`/c/${await ada.create("Ideas")}`);
  await ada.send("CREATE AN APP that translates notes");
  const inputs = ["notes", "spare"].map((name) => ({ name, type: "text" }));
  (await model.next()).use("propose_app", { name: "Translator", prompt: "Translate {{notes}}.", inputs });
  (await model.next()).finish("Have a look.");
  await ada.button("Review the app").click();

  const input = (number) => ada.page.getByRole("group", { name: `Input ${number}` });
  await input(2).getByRole("button", { name: "Remove" }).click();
  await ada.button("Add an input").click();
  await expect(input(2).getByLabel("Name in the prompt")).toBeFocused();
  await ada.page.keyboard.type("language");
  await input(2).getByLabel("Type").selectOption("Choice");
  await ada.button("Save app").click();
  await expect(ada.page.getByRole("alert")).toContainText("“language” is a choice, and has no choices");
  await expect(ada.page.getByRole("alert")).toBeInViewport();
  await input(2).getByLabel("Choices").fill("French\n中文");
  await input(2).getByLabel("Required").uncheck();
  await input(2).getByRole("button", { name: "Move up" }).press("Enter");
  await expect(input(1).getByRole("button", { name: "Move up" })).toBeFocused();
  expect((await ada.api("GET", "/apps")).items).toEqual([]);
  await asked(ada, "Colleagues can run it").check();
  await ada.button("Save app").click();

  await expect(ada.page.locator(".app-form label > span")).toHaveText(["language (optional)", "notes"]);
  await expect(ada.page.locator(".app-form option")).toHaveText(["Choose…", "French", "中文"]);
  await expect(ada.page.locator(".app-form")).toContainText("Shared · Ada · Version 1");
  await ada.open("/agents/skills");
  await expect(ada.page.locator(".managed")).toContainText("App builder");
});

test("a colleague finds a shared app, and runs its form with a file and no prompt in sight", async ({
  ada,
  bo,
  model,
}) => {
  const { id } = await ada.api("POST", "/apps", DIGEST);
  await ada.api("PATCH", `/apps/${id}`, { shared: true });
  await ada.api("POST", "/apps", { name: "Ada's own digest", prompt: "Hello" });
  await bo.api("POST", "/apps", { name: "Greeter", prompt: "Hello" });
  await bo.open("/");
  await bo.page.getByRole("link", { name: "Apps" }).click();
  const cards = bo.page.locator(".gallery strong");
  await expect(cards).toHaveText(["Greeter", "Ticket digest"]);
  await field(bo, "Search apps").fill("DIGEST");
  await expect(cards).toHaveText(["Ticket digest"]);
  await cards.click();

  await expect(field(bo, "Lines")).toHaveValue("3");
  await expect(bo.button("Edit")).toHaveCount(0);
  await field(bo, "Team").fill("<b>Ops</b> {{tone}}");
  await bo.page.getByLabel("Tone").selectOption("casual");
  await field(bo, "Export (optional)").setInputFiles(textFile("tickets.txt", "The printer is on fire"));
  await bo.button("Run").click();
  const call = await model.next();
  expect(call.prompt).toMatch(/of <b>Ops<\/b> {{tone}} in 3 lines.*Be casual/);
  expect(call.prompt).toContain("The printer is on fire");
  call.say("One **urgent**");
  await expect(bo.page.locator(".run-output strong")).toHaveText("urgent");
  await expect(status(bo)).toHaveText("Running");
  call.finish(" ticket.");
  await expect(status(bo)).toHaveText("Completed");
  await expect(bo.page.locator(".run-output")).toHaveText("One urgent ticket.");
  await expect(bo.page.locator(".given")).toContainText("<b>Ops</b> {{tone}}");
  await expect(bo.page.getByRole("link", { name: "tickets.txt" })).toBeVisible();
  await expect(bo.page.getByText("Sum up the tickets")).toBeHidden();

  await bo.page.getByRole("link", { name: "Open the app" }).click();
  await expect(bo.page.locator(".run-row")).toContainText("Completed");
  await expect(bo.page.getByRole("main")).not.toContainText("Sum up the tickets");
  await ada.open(`/apps/${id}`);
  await expect(ada.page.getByRole("main")).toContainText("You haven't run it yet");
});

test("versions are compared and restored, and an edit never overwrites a newer one unseen", async ({ ada }) => {
  const { id } = await ada.api("POST", "/apps", DIGEST);
  await ada.open(`/apps/${id}`);
  await ada.button("Edit").click();
  await expect(ada.page.locator(".changes")).toContainText("Nothing differs");
  await asked(ada, "Prompt").fill(DIGEST.prompt.replace("Be {{tone}}", "Stay {{tone}}"));
  await expect(changes(ada, "added")).toHaveText(["Added: Stay {{tone}}."]);

  await ada.api("PUT", `/apps/${id}`, { ...DIGEST, name: "Renamed elsewhere" });
  await ada.button("Save new version").click();
  await expect(ada.page.getByRole("alert")).toContainText("Another version was saved meanwhile");
  await expect(changes(ada, "removed")).toHaveText(["Removed: Renamed elsewhere", "Removed: Be {{tone}}."]);
  await ada.button("Save new version").click();
  await expect(ada.page.locator(".app-form")).toContainText("Version 3");

  await ada.button("Versions").click();
  await expect(changes(ada, "added")).toHaveCount(2);
  await asked(ada, "Compare").selectOption("Version 1");
  await expect(changes(ada, "added")).toHaveText(["Added: Stay {{tone}}."]);
  await ada.button("Restore").first().click();
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("Renamed elsewhere");
  await ada.button("Versions").click();
  await expect(ada.page.locator("dialog .rows li").first()).toContainText(/Version 4.*Restored from version 2/);
  await ada.button("Close").click();

  await ada.button("More").click();
  await ada.button("Delete").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(ada.page.getByRole("main")).toContainText("No apps yet");
});
