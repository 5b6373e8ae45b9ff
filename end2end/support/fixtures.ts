import { randomUUID } from "node:crypto";
import { type BrowserContextOptions, test as base, expect, type Locator, type Page } from "@playwright/test";
import { MockModel } from "./model.ts";
import { Cothread } from "./server.ts";
import type { Services } from "./services.ts";

export { expect };
export const PASSWORD: string = "correct horse";

/** Someone with an account, a browser of their own, and an API token for setting scenes. */
export class Person {
  constructor(
    readonly page: Page,
    private readonly server: Cothread,
    readonly token: string,
  ) {}

  get origin(): string {
    return this.server.url;
  }

  async api<Answer>(method: string, path: string, body?: object | string): Promise<Answer> {
    const response = await fetch(`${this.server.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    expect(response.ok, text).toBe(true);
    return JSON.parse(text || "null");
  }

  async create(title: string, ...collaborators: Person[]): Promise<string> {
    const { id } = await this.api<{ id: string }>("POST", "/conversations", { title });
    for (const collaborator of collaborators) {
      const share = await this.api<{ token: string }>("POST", `/conversations/${id}/shares`, { role: "collaborator" });
      await collaborator.api("POST", `/shares/${share.token}/join`);
    }
    return id;
  }

  async post(id: string, content: string, more: object = {}): Promise<void> {
    await this.api("POST", `/conversations/${id}/messages`, { client_id: randomUUID(), content, ask: false, ...more });
  }

  /** Imports one conversation, and returns its id. */
  async import(title: string, texts: string[]): Promise<string> {
    const lines = texts.map((text) => JSON.stringify({ conversation: title, author: "Author", text }));
    return (await this.api<{ conversations: { id: string }[] }>("POST", "/imports", lines.join("\n"))).conversations[0]
      .id;
  }

  /** Waits until every message can be found. */
  async indexed(): Promise<void> {
    await expect.poll(async () => (await this.api<{ index_pending: number }>("GET", "/status")).index_pending).toBe(0);
  }

  async open(address: string): Promise<void> {
    await this.page.goto(new URL(address, this.server.url).href);
    await this.live();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.live();
  }

  /** Waits until the browser has taken the page over. */
  async live(): Promise<void> {
    await this.page.locator("body[data-live]").waitFor();
  }

  get composer(): Locator {
    return this.page.locator(".composer textarea");
  }

  /** The text of each message, in the order drawn. */
  get texts(): Locator {
    return this.page.locator(".transcript .prose");
  }

  /** The field of the search dialog. */
  get query(): Locator {
    return this.page.getByRole("combobox", { name: "Search" });
  }

  get hits(): Locator {
    return this.page.getByRole("listbox").getByRole("option");
  }

  message(position: number): Locator {
    return this.page.locator(`#m${position}`);
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async send(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.composer.press("Enter");
  }

  async act(position: number, name: string): Promise<void> {
    await this.message(position).hover();
    await this.message(position).getByRole("button", { name, exact: true }).click();
  }

  /** Picks from a message's menu. */
  async choose(position: number, name: string): Promise<void> {
    await this.act(position, "More");
    await this.button(name).click();
  }

  /** Picks from the open conversation's menu. */
  async manage(name: string): Promise<void> {
    await this.button("More for this conversation").click();
    await this.page.locator(".menu").getByRole("button", { name, exact: true }).click();
  }

  /** Selects an occurrence of a passage, which may cross elements, as a drag would. */
  async select(within: Locator, passage: string, occurrence: number = 0): Promise<void> {
    await expect(within).toContainText(passage);
    await within.evaluate(
      (root: Element, wanted: { passage: string; occurrence: number }): void => {
        const before = (root.textContent ?? "").split(wanted.passage).slice(0, wanted.occurrence + 1);
        const start = before.join(wanted.passage).length;
        const point = (offset: number): [Node, number] => {
          const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
          let [node, left] = [nodes.nextNode() as Text, offset];
          for (; left > node.length; node = nodes.nextNode() as Text) left -= node.length;
          return [node, left];
        };
        getSelection()?.setBaseAndExtent(...point(start), ...point(start + wanted.passage.length));
      },
      { passage, occurrence },
    );
  }
}

interface Fixtures {
  /** "mock" names the mock model at start; "none" leaves the settings or the starter; "real" also searches by meaning. */
  models: "mock" | "none" | "real";
  settings: Record<string, string>;
  model: MockModel;
  server: Cothread;
  services: Services;
  /** A browser that nobody has signed in to. */
  visitor: (options?: BrowserContextOptions, token?: string) => Promise<Person>;
  person: (name: string, options?: BrowserContextOptions) => Promise<Person>;
  /** The admin. */
  ada: Person;
  bo: Person;
}

export const test = base.extend<Fixtures>({
  models: ["mock", { option: true }],
  settings: [{}, { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  model: async ({}, use) => {
    const model = new MockModel();
    await model.start();
    await use(model);
    model.stop();
  },
  server: async ({ model, models, settings }, use) => {
    const server = new Cothread({
      ...(models === "mock" && { COTHREAD_MODEL_URL: model.url, COTHREAD_MODEL: "mock" }),
      ...(models !== "real" && { COTHREAD_EMBEDDING_MODEL: "off" }),
      ...settings,
    });
    await server.start();
    await use(server);
    await server.remove();
  },
  services: async ({ server }, use) => {
    // Loaded only when needed, since oidc-provider is slow to load.
    const services = new (await import("./services.ts")).Services();
    await services.start(`${server.url}/api/v1/oauth/callback`);
    await use(services);
    services.stop();
  },
  visitor: async ({ browser, server }, use) => {
    const faults: string[] = [];
    const people: Person[] = [];
    await use(async (options, token = "") => {
      const context = await browser.newContext(options);
      // A panic, a hydration mismatch or a breach of the content security policy fails any test.
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("console", (line) => {
        if (line.type() === "error" && !line.text().startsWith("Failed to load resource")) faults.push(line.text());
      });
      const person = new Person(await context.newPage(), server, token);
      people.push(person);
      return person;
    });
    await Promise.all(people.map((person) => person.page.context().close()));
    expect(faults).toEqual([]);
  },
  person: async ({ server, visitor }, use) => {
    await use(async (name, options) => {
      const person = await visitor(
        options,
        server.command("user", "add", name, ...(name === "Ada" ? ["--admin"] : [])),
      );
      const link = server.command("user", "reset-password", name).replace("/welcome", "/api/v1/welcome");
      await expect(await person.page.request.post(link, { data: { name, password: PASSWORD } })).toBeOK();
      return person;
    });
  },
  ada: async ({ person }, use) => use(await person("Ada")),
  bo: async ({ person }, use) => use(await person("Bo")),
});
