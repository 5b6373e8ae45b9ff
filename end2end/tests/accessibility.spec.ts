import AxeBuilder from "@axe-core/playwright";
import { DIGEST } from "../support/apps.ts";
import { expect, test } from "../support/fixtures.ts";

async function check({ page }) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect.soft(serious.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
}

for (const colorScheme of ["light", "dark"]) {
  const look = { colorScheme, reducedMotion: "reduce" };

  test(`axe finds no serious fault on any page, ${colorScheme}`, async ({ person, bo, model, visitor }) => {
    const [ada, outsider] = [await person("Ada", look), await visitor(look)];
    const id = await ada.create("Review", bo);
    const plan = '# Plan for @Ada\n\n- [x] done\n\n| a |\n|-|\n| 1 |\n\n```rust\nfn f() -> u8 { 1 } // "one"\n```';
    await bo.post(id, plan, { ask: true });
    (await model.next()).refuse(401, "No key");
    const links = [
      { role: "visitor", masks: ["done"] },
      { role: "visitor", password: "sesame" },
      { role: "collaborator" },
    ];
    for (const terms of links) {
      await outsider.open((await ada.api("POST", `/conversations/${id}/shares`, { ...terms, anonymous: true })).url);
      await check(outsider);
    }
    const settings = ["", "/people", "/models", "/shares"].map((page) => `/settings${page}`);
    for (const path of ["/", "/sign-in", "/import", "/inbox", ...settings, `/c/${id}/m/1`]) {
      await ada.open(path);
      await check(ada);
    }
    await ada.page.keyboard.press("Control+k");
    await ada.query.fill("plan");
    await expect(ada.page.locator(".preview .target")).toBeVisible();
    await check(ada);
  });

  test(`axe finds no serious fault in the library, ${colorScheme}`, async ({ person }) => {
    const ada = await person("Ada", look);
    const id = await ada.import("Tea", ["How is tea best brewed?"]);
    await ada.api("POST", `/conversations/${id}/document`);
    for (const path of ["/settings/archiving", "/library", `/library/${id}`]) {
      await ada.open(path);
      await check(ada);
    }
    await ada.button("Edit").click();
    await expect(ada.page.getByRole("textbox")).toHaveValue(/tea/);
    await check(ada);
  });

  test(`axe finds no serious fault in reviewing and sharing, ${colorScheme}`, async ({ person, bo }) => {
    const ada = await person("Ada", look);
    const id = await ada.create("Review", bo);
    for (const [index, mark] of ["verified", "wrong", "decision"].entries()) {
      await bo.post(id, "Mail ops@corp.test about #1", index ? { quote: { position: 1 } } : {});
      await bo.api("PUT", `/conversations/${id}/messages/${index + 1}/mark`, { mark });
    }
    await bo.api("POST", `/conversations/${id}/messages/1/annotations`, { content: "Who?", quote: "Mail" });
    await ada.open(`/c/${id}`);
    await ada.button("1 annotation").click();
    await ada.act(2, "More");
    await check(ada);
    await ada.page.keyboard.press("Escape");
    await ada.page.getByRole("region", { name: "Outline" }).getByRole("link").last().click();
    await ada.page.locator(".layer summary").first().click();
    await check(ada);
    await ada.page.locator(".meter").click();
    await ada.page.getByLabel("Folding").selectOption("Other figures…");
    await check(ada);
    for (const [button, sign] of [
      ["Share", "Add someone by name"],
      ["Share an excerpt", "E-mail ops@corp.test"],
    ]) {
      await ada.button(button).click();
      await expect(ada.page.getByRole("dialog").getByLabel(sign).last()).toBeVisible();
      await expect(ada.page.locator(".stale")).toHaveCount(0);
      await check(ada);
    }
  });

  test(`axe finds no serious fault in apps and runs, ${colorScheme}`, async ({ person, model }) => {
    test.slow();
    const ada = await person("Ada", look);
    const app = await ada.api("POST", "/apps", { ...DIGEST, prompt: "Sum it up." });
    await ada.api("PUT", `/apps/${app.id}`, DIGEST);
    await ada.api("POST", "/triggers", { on: "webhook", app_id: app.id });
    const run = await ada.api("POST", `/apps/${app.id}/runs`, { inputs: { team: "Ops", tone: "formal" } });
    (await model.next()).use("search_history", { query: "tickets" });
    (await model.next()).refuse(401, "No key");
    for (const [path, ...openers] of [
      ["/apps"],
      [`/apps/${app.id}`, ["Edit", ".changes .hint"], ["Versions", ".differences"]],
      ["/runs", ["New task", "dialog textarea"]],
      ["/runs/triggers", ["New trigger", ".next-times ol"]],
      [`/runs/${run.id}`, ["Replay", ".moment-body"]],
    ]) {
      await ada.open(path);
      await check(ada);
      for (const [opener, sign] of openers) {
        await ada.button(opener).first().click();
        await expect(ada.page.locator(sign)).toBeVisible();
        await check(ada);
        await ada.page.keyboard.press("Escape");
      }
    }
  });

  test(`axe finds no serious fault in agents and their turns, ${colorScheme}`, async ({ person, model, services }) => {
    test.slow();
    const ada = await person("Ada", look);
    const agent = await ada.api("POST", "/agents", { name: "Planner", plan: true });
    await ada.api("POST", "/skills", { name: "notes", description: "For notes", instructions: "Be brief." });
    await ada.api("POST", "/connections", { name: "Notes", address: services.mcpUrl });
    await ada.open(`/c/${(await ada.api("POST", "/conversations", { agent_id: agent.id })).id}`);
    await ada.send("Take a note");
    (await model.next()).use("update_plan", { steps: [{ title: "Plan", done: true }, { title: "Write" }] });
    (await model.next()).use("notes_connect");
    await ada.button("Authorise").click();
    (await model.next()).use("notes_add_note", { text: "Milk" });
    await expect(ada.button("Approve")).toBeEnabled();
    await check(ada);
    await ada.button("Agent: Planner").click();
    await check(ada);
    for (const [path, opener] of [
      ["/agents", "New agent"],
      ["/agents/skills", "Write a skill"],
      ["/settings/connections", "OAuth web API"],
      ["/settings/usage", "Set limit"],
    ]) {
      await ada.open(path);
      await check(ada);
      await ada.button(opener).click();
      await expect(ada.page.getByRole("dialog").locator("input").first()).toBeVisible();
      await check(ada);
    }
    await ada.open("/settings/tools");
    await check(ada);
  });
}
