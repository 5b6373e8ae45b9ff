import { expect, test } from "../support/fixtures.ts";

const request = (person) => person.page.locator(".request");

async function add(admin, kind, fields) {
  await admin.open("/settings/connections");
  await admin.button(kind).click();
  const form = admin.page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label, { exact: true }).fill(value);
  await form.getByLabel("Shared with everyone").check();
  await admin.button("Add").click();
  await expect(admin.page.locator(".managed")).toContainText("Not authorised");
}

async function anyTokenWorks({ issued, apiUrl }) {
  const tries = issued.map((token) => fetch(`${apiUrl}/notes`, { headers: { authorization: `Bearer ${token}` } }));
  return (await Promise.all(tries)).some((answer) => answer.ok);
}

test("an MCP server is authorised in a turn, writes once approved, and is refreshed and revoked", async ({
  ada,
  bo,
  model,
  server,
  services,
}) => {
  await add(ada, "MCP server", { Name: "Notes", Address: services.mcpUrl });
  const id = await bo.create("Errands", ada);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await bo.send("Note that we need milk");
  (await model.next()).use("notes_connect");
  await expect(request(ada)).toContainText("Waiting for Bo to authorise");
  await request(bo).getByRole("button", { name: "Authorise" }).click();
  (await model.next()).use("notes_add_note", { text: "Buy milk" });
  await expect(request(bo)).toContainText(/add_note.*Buy milk.*Others will see the result: Ada/s);
  await expect(request(ada)).toContainText("Waiting for Bo to approve");
  await expect(ada.button("Approve")).toHaveCount(0);

  // The wait holds up no other turn, and outlasts both the server and the access token.
  await ada.send("Meanwhile, hello");
  (await model.next()).finish("Hello.");
  await expect(bo.message(4)).toContainText("Hello.");
  await expect.poll(async () => (await bo.api("GET", `/conversations/${id}/messages`)).items[3].status).toBe("sent");
  await server.kill();
  await server.start();
  services.expireAccessTokens();
  expect(await anyTokenWorks(services)).toBe(false);
  expect(services.notes).toEqual([]);

  const inbox = bo.page.getByRole("link", { name: "Inbox" });
  await expect(inbox).toContainText("1");
  await bo.button("Approve").dblclick();
  await expect(inbox).not.toContainText("1");
  const last = await model.next();
  expect(last.result).toBe("Added: Buy milk");
  last.finish("It is noted.");
  await expect(ada.message(2)).toContainText(/Authorised by Bo.*Approved by Bo.*It is noted/s);
  expect(services.notes).toEqual(["Buy milk"]);
  expect(await anyTokenWorks(services)).toBe(true);
  const seen = last.prompt + JSON.stringify(await bo.api("GET", `/conversations/${id}/messages`));
  expect(services.issued.filter((token) => seen.includes(token))).toEqual([]);

  await bo.open("/settings/connections");
  await bo.button("Revoke").click();
  await expect(bo.page.locator(".managed")).toContainText("Not authorised");
  expect(await anyTokenWorks(services)).toBe(false);
  await bo.open(`/c/${id}`);
  await bo.send("And eggs");
  (await model.next()).use("notes_connect");
  await bo.button("Skip").click();
  expect((await model.next()).result).toContain("Bo skipped");
});

test("a web API is authorised in Settings, reads at once in private, and a write can be declined", async ({
  ada,
  model,
  services,
}) => {
  const { apiUrl, oauth, notes } = services;
  notes.push("Call the bank");
  await add(ada, "OAuth web API", {
    Name: "Notes",
    Address: apiUrl,
    "Client ID": oauth.clientId,
    "Client secret": oauth.clientSecret,
    "Authorisation URL": oauth.authorizeUrl,
    "Token URL": oauth.tokenUrl,
  });
  await ada.button("Authorise").click();
  await expect(ada.button("Revoke")).toBeVisible();
  await ada.live();
  await ada.page.getByText("2 tools").click();
  const saved = ada.page.waitForResponse((answer) => answer.request().method() === "PATCH");
  await ada.page.getByLabel("get: Only reads").check();
  await saved;

  await ada.open(`/c/${await ada.create("Private")}`);
  await ada.send("Copy my first note");
  (await model.next()).use("notes_get", { path: "/notes" });
  const second = await model.next();
  expect(second.result).toContain("Call the bank");
  second.use("notes_send", { method: "POST", path: "/notes", body: '{"text": "Call the bank"}' });
  await expect(request(ada)).toContainText(`POST ${apiUrl}/notes`);
  await expect(request(ada)).toContainText("Only you will see the result.");
  await ada.button("Decline").click();
  expect((await model.next()).result).toContain("Ada declined");
  await expect(ada.message(2)).toContainText("Declined by Ada");
  expect(notes).toEqual(["Call the bank"]);
});
