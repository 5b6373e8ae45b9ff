import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const TOKEN: string = "1:sesame";

interface Fields {
  offset?: number;
  timeout?: number;
  chat_id?: number;
  message_id?: number;
  text?: string;
}

/** Enough of Telegram's direct chats for the pages. The strict doubles are in `server/tests/support/services`. */
export class Telegram {
  url: string = "";
  private revoked: boolean = false;
  private confirmed: number = 0;
  private readonly sent: Map<number, string> = new Map();
  private readonly updates: object[] = [];
  private readonly news: EventEmitter = new EventEmitter();
  private readonly server: Server = createServer((request, response) => void this.serve(request, response));

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  say(id: number, name: string, text: string): void {
    const [number, date] = [this.updates.length, Math.floor(Date.now() / 1000)];
    const message = {
      message_id: number + 1,
      date,
      text,
      chat: { id, type: "private" },
      from: { id, first_name: name },
    };
    this.updates.push({ update_id: number, message });
    this.news.emit("news");
  }

  revoke(): void {
    this.revoked = true;
    this.news.emit("news");
  }

  /** All that the bot shows, as HTML. */
  get shown(): string {
    return [...this.sent.values()].join("\n");
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, bot, method] = (request.url ?? "").split("/");
    const result = bot === `bot${TOKEN}` && (await this.call(method, (await json(request)) as Fields));
    const refused = !result || this.revoked;
    response.writeHead(refused ? 401 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(refused ? { ok: false, error_code: 401 } : { ok: true, result }));
  }

  private async call(method: string, fields: Fields): Promise<object> {
    if (method === "getMe") return { id: 1, username: "helper_bot" };
    if (method === "getUpdates") {
      this.confirmed = fields.offset ?? this.confirmed;
      if (fields.timeout && this.confirmed >= this.updates.length) await once(this.news, "news");
      return this.updates.slice(this.confirmed);
    }
    const id = fields.message_id ?? 1000 + this.sent.size;
    if (method !== "getWebhookInfo") this.sent.set(id, fields.text ?? "");
    return { message_id: id, chat: { id: fields.chat_id } };
  }
}
