import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface ChatMessage {
  role: string;
  content: string;
}

/** One request to the model, which the test answers at its own pace. */
export class Call {
  constructor(
    readonly messages: ChatMessage[],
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
    this.response.end("data: [DONE]\n\n");
  }

  refuse(status: number, message: string): void {
    this.response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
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
    const { messages } = (await json(request)) as { messages: ChatMessage[] };
    this.waiting.push(new Call(messages, request.headers.authorization, response));
    this.arrivals.emit("call");
  }
}
