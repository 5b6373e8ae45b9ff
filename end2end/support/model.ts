import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** What every answer is said to have used. */
const USAGE = { prompt_tokens: 100, completion_tokens: 20 };

interface ChatRequest {
  messages: ChatMessage[];
  tools?: { function: { name: string } }[];
}

interface ChatMessage {
  role: string;
  content: string;
}

/** One request to the model, which the test answers at its own pace. */
export class Call {
  constructor(
    readonly messages: ChatMessage[],
    /** The names of the tools on offer. */
    readonly tools: string[],
    readonly key: string | undefined,
    private readonly response: ServerResponse,
  ) {}

  say(content: string): void {
    this.chunk({ content }, null);
  }

  think(reasoning: string): void {
    this.chunk({ reasoning_content: reasoning }, null);
  }

  finish(content: string = ""): void {
    this.chunk({ content }, "stop");
    this.end();
  }

  /** Calls a tool on offer. A connection's tool is found by its name without the hash at the end. */
  use(tool: string, input: object = {}): void {
    const name = this.tools.find((offered) => offered.replace(/_[0-9a-f]{12}$/, "") === tool);
    if (!name) throw new Error(`${tool} is not among the tools on offer: ${this.tools}`);
    const call = { index: 0, id: randomUUID(), type: "function", function: { name, arguments: JSON.stringify(input) } };
    this.chunk({ tool_calls: [call] }, "tool_calls");
    this.end();
  }

  /** Everything that the model was told. */
  get prompt(): string {
    return JSON.stringify(this.messages);
  }

  /** What the last tool returned. */
  get result(): string | undefined {
    return this.messages.filter(({ role }) => role === "tool").pop()?.content;
  }

  refuse(status: number, message: string): void {
    this.response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  }

  private end(): void {
    this.response.end(`data: ${JSON.stringify({ choices: [], usage: USAGE })}\n\ndata: [DONE]\n\n`);
  }

  private chunk(delta: object, finish: string | null): void {
    if (!this.response.headersSent) this.response.writeHead(200, { "content-type": "text/event-stream" });
    this.response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`);
  }
}

/** An OpenAI-compatible server on loopback. */
export class MockModel {
  private readonly waiting: Call[] = [];
  private readonly arrivals: EventEmitter = new EventEmitter();
  private readonly server: Server = createServer((request, response) => this.serve(request, response));

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  async next(): Promise<Call> {
    return this.take(false);
  }

  /** Requests for summaries wait apart from turns, and for ever in a test that ignores them. */
  async nextSummary(): Promise<Call> {
    return this.take(true);
  }

  private async take(summary: boolean): Promise<Call> {
    for (;;) {
      const index = this.waiting.findIndex(
        (call) => call.messages[0].content.endsWith("nothing but the summary.") === summary,
      );
      if (index >= 0) return this.waiting.splice(index, 1)[0];
      await once(this.arrivals, "call");
    }
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "GET") {
      response.end(JSON.stringify({ data: [{ id: "mock-large" }, { id: "mock-small" }] }));
      return;
    }
    const { messages, tools = [] } = (await json(request)) as ChatRequest;
    const names = tools.map((tool) => tool.function.name);
    this.waiting.push(new Call(messages, names, request.headers.authorization, response));
    this.arrivals.emit("call");
  }
}
