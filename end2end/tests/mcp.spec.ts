import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "../support/fixtures.ts";

async function connect(server, token, options = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    return result.isError ? { refused: result.content[0].text } : result.structuredContent;
  };
  return { call, tools: async () => (await client.listTools()).tools.map(({ name }) => name).sort() };
}

for (const mode of ["legacy", { pin: "2026-07-28" }]) {
  test(`an agent searches, reads, outlines, posts and annotates (${mode.pin ?? mode})`, async ({
    server,
    ada,
    model,
  }) => {
    const texts = Array.from({ length: 60 }, (_, at) => `Remark ${at + 1}`);
    texts[29] = `We decided to backfill the walrus table. ${"很长".repeat(30_000)}END`;
    const id = await ada.import("Backfill", texts);
    await ada.indexed();
    const { call, tools } = await connect(server, ada.token, { versionNegotiation: { mode } });
    expect(await tools()).toEqual(["annotate", "list_conversations", "outline", "post", "read", "search"]);

    const [hit] = (await call("search", { query: "walrus" })).hits;
    expect(hit).toMatchObject({ conversation: id, position: 30, url: `${server.url}/c/${id}/m/30` });
    const note = await call("annotate", { conversation: hit.url, content: "Still true?", quote: "walrus table" });
    const { messages } = await call("read", { conversation: hit.url, limit: 3 });
    expect(messages.map(({ position }) => position)).toEqual([29, 30, 31]);
    expect(messages[1]).toMatchObject({ cut: /offset/, annotations: [{ id: note.id, author: "Ada" }] });
    const rest = await call("read", { conversation: id, position: 30, limit: 1, offset: 40_000 });
    expect(rest.messages[0].content).toMatch(/END$/);
    expect((await call("outline", { conversation: id })).stages.map(({ position }) => position)).toEqual([1, 51]);
    expect((await call("list_conversations", {})).conversations).toMatchObject([{ title: "Backfill" }]);

    const posting = { conversation: id, content: "Is it done?", ask: true, client_id: "once" };
    expect(await call("post", posting)).toEqual(await call("post", posting));
    (await model.next()).finish("It is.");
    await ada.open(`/c/${id}`);
    await expect(ada.message(62)).toContainText("It is.");
  });
}

test("an agent has exactly its token's rights", async ({ server, ada, bo }) => {
  const id = await ada.import("Plan", ["Ship Falcon", "The private walrus"]);
  await ada.indexed();
  const stranger = await connect(server, bo.token);
  expect((await stranger.call("search", { query: "walrus" })).hits).toEqual([]);
  for (const [tool, more] of [
    ["read"],
    ["outline"],
    ["post", { content: "x" }],
    ["annotate", { position: 1, content: "x" }],
  ]) {
    expect(await stranger.call(tool, { conversation: id, ...more })).toEqual({
      refused: expect.stringContaining("no access"),
    });
  }
  expect(await stranger.call("read", { conversation: "../users" })).toEqual({
    refused: expect.stringContaining("link"),
  });

  const share = await ada.api("POST", `/conversations/${id}/shares`, {
    role: "visitor",
    positions: [1],
    masks: ["Falcon"],
  });
  await bo.api("POST", `/shares/${share.token}/join`);
  expect((await stranger.call("read", { conversation: id })).messages).toMatchObject([{ content: "Ship █████" }]);

  const made = await ada.api("POST", "/tokens", { label: "Agent", read_only: true });
  const reader = await connect(server, made.token);
  expect(await reader.tools()).toEqual(["list_conversations", "outline", "read", "search"]);
  expect(await reader.call("post", { conversation: id, content: "x" })).toEqual({
    refused: expect.stringContaining("read-only"),
  });
  await ada.api("DELETE", `/tokens/${made.id}`);
  await expect(reader.call("search", { query: "walrus" })).rejects.toThrow();
  const byCookie = await ada.page.request.post(`${server.url}/mcp`, {
    headers: { "x-requested-with": "test" },
    data: {},
  });
  expect(byCookie.status()).toBe(401);
});
