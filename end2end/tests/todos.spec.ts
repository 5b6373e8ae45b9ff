import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Person, test } from "../support/fixtures.ts";

const link = ({ page }: Person, name: string | RegExp) => page.getByRole("link", { name, exact: true });

async function accessible({ page }: Person): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("a recurring question reaches the person responsible, who hands it on", async ({ ada, bo }) => {
  test.slow();
  await ada.open("/todos");
  await expect(ada.page.getByText("Nothing to do.")).toBeVisible();
  await link(ada, "Rules").click();
  await ada.page.getByLabel("Times asked").fill("2");
  await ada.button("Save").click();
  await expect(ada.page.getByText("Saved.")).toBeVisible();
  await ada.page.getByLabel("Tag", { exact: true }).fill("it");
  await ada.page.getByLabel("Person's name").fill("bo");
  await ada.button("Add").click();
  await expect(ada.page.locator(".managed")).toHaveText(/#it\s*Bo/);
  await accessible(ada);
  await link(ada, "Open").click();

  const id = await ada.create("Help desk", bo);
  await ada.api("PATCH", `/conversations/${id}`, { tags: ["it"] });
  await bo.open("/inbox");
  await ada.post(id, "How do I reset my VPN password?");
  await ada.post(id, "how can I reset the <b>VPN</b> password");
  await link(bo, /Cothread gave you a todo/).click();
  const todo = bo.page.locator(".managed");
  await expect(todo).toContainText("Asked 2 times · Assigned to Bo");
  await expect(link(bo, "Help desk #2")).toHaveAttribute("href", `/c/${id}/m/2`);
  await bo.button("Reassign").click();
  await bo.page.getByRole("combobox", { name: "Assignee" }).selectOption("Ada");
  await accessible(bo);
  await bo.page.getByRole("dialog").getByRole("button", { name: "Reassign" }).click();
  await expect(todo).toContainText("Assigned to Ada");

  await ada.page.getByLabel("Only those assigned to me").check();
  await expect(ada.page.locator(".managed")).toContainText("How do I reset my VPN password?");
  await accessible(ada);
  await ada.button("Mark as done").click();
  await expect(ada.page.locator(".managed")).toHaveCount(0);
  await link(ada, "Done").click();
  await ada.button("Reopen").click();
  await expect(ada.page.locator(".managed")).toHaveCount(0);
});

test("a todo made from a message reaches a webhook, signed", async ({ ada, bo }) => {
  test.slow();
  const received: { signature: unknown; signed: string; body: string }[] = [];
  let status = 503;
  const receiver = createServer(async (request, response) => {
    const [{ headers }, body] = [request, await text(request)];
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    received.push({ signature: headers["webhook-signature"], signed, body });
    response.writeHead(status).end();
  });
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");

  await ada.open("/settings/webhooks");
  await ada.button("Add a webhook").click();
  await ada.page.getByLabel("Address").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/tracker`);
  await ada.page.getByLabel("A run finished").uncheck();
  await accessible(ada);
  await ada.button("Save").click();
  const secret = await ada.page.getByRole("textbox", { name: "Signing secret" }).inputValue();
  await ada.page.keyboard.press("Escape");
  await expect(ada.page.locator(".managed")).toContainText("A todo was made · A document was made");
  await ada.button("Send a test").click();
  await expect(ada.page.locator(".managed [role=status]")).toHaveText("The receiver answered 503.");
  status = 200;
  await ada.button("Send a test").click();
  await expect(ada.page.getByText("The test was delivered.")).toBeVisible();

  const id = await ada.create("Runbook", bo);
  await ada.post(id, "The restore steps are out of date.");
  await bo.open(`/c/${id}`);
  await bo.choose(1, "Make a todo");
  await bo.page.getByLabel("What is to be done?").fill("Rewrite them");
  await bo.page.keyboard.press("Enter");
  await expect(bo.page.getByText("The todo is assigned to Ada.")).toBeVisible();
  await link(bo, "See the todo").click();
  await expect(bo.page.locator(".managed")).toContainText(/Rewrite them.*Made by Bo.*restore steps/);

  await expect.poll(() => received.length).toBe(3);
  const { signature, signed, body } = received[2];
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  expect(signature).toBe(`v1,${createHmac("sha256", key).update(signed).digest("base64")}`);
  expect(JSON.parse(body)).toMatchObject({ type: "todo.created", data: { note: "Rewrite them", url: bo.page.url() } });
  await ada.reload();
  await ada.page.getByText("Recent deliveries").click();
  await expect(ada.page.locator(".delivery strong")).toHaveText(["Delivered", "Delivered", "Failed"]);
  await accessible(ada);

  await ada.button("New secret").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "New secret" }).click();
  await expect(ada.page.getByRole("textbox", { name: "Signing secret" })).not.toHaveValue(secret);
  await ada.page.keyboard.press("Escape");
  await ada.button("Edit webhook").click();
  await ada.page.getByLabel("Switched on").uncheck();
  await ada.button("Save").click();
  await expect(ada.page.locator(".managed .badge")).toHaveText("Off");
  await ada.button("Delete").click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(ada.page.getByText("You have no webhooks yet.")).toBeVisible();
  receiver.close();
});
