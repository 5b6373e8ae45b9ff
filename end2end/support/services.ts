import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import Provider from "oidc-provider";
import { z } from "zod";

const ACCOUNT = "tester";
const SCOPE = "notes";
const HOUR = 3600;
const RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp";
const Note = z.object({ text: z.string() });

/** A notes service on loopback: an MCP server and a REST API, behind an OAuth server that consents at once. */
export class Services {
  mcpUrl: string = "";
  apiUrl: string = "";
  /** A client that is registered already. It may ask for the scope `notes`, or for none. */
  oauth = { authorizeUrl: "", tokenUrl: "", revokeUrl: "", clientId: "cothread", clientSecret: randomUUID() as string };
  readonly notes: string[] = [];
  /** Every access and refresh token given out, oldest first. */
  readonly issued: string[] = [];
  private readonly expired: Set<string> = new Set();
  private readonly server: Server = createServer();

  async start(redirectUri: string): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    this.mcpUrl = `${origin}/mcp`;
    this.apiUrl = `${origin}/api`;
    this.oauth.authorizeUrl = `${origin}/auth`;
    this.oauth.tokenUrl = `${origin}/token`;
    this.oauth.revokeUrl = `${origin}/token/revocation`;

    const provider = this.provider(origin, redirectUri);
    const oauth = provider.callback();
    const mcp = toNodeHandler(createMcpHandler(() => this.tools()));
    const route = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
      const path = new URL(request.url ?? "/", origin).pathname;
      if (path === RESOURCE_METADATA) {
        return send(response, 200, {
          resource: this.mcpUrl,
          authorization_servers: [origin],
          scopes_supported: [SCOPE],
        });
      }
      if (path.startsWith("/interaction/")) return consent(provider, request, response);
      if (path !== "/mcp" && path !== "/api/notes") return oauth(request, response);
      if (!(await this.isAuthorised(provider, request))) {
        response.setHeader("www-authenticate", `Bearer resource_metadata="${origin}${RESOURCE_METADATA}"`);
        return send(response, 401, { error: "invalid_token" });
      }
      return path === "/mcp" ? mcp(request, response) : this.api(request, response);
    };
    this.server.on("request", (request, response) =>
      route(request, response).catch((error) => response.destroy(error)),
    );
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** The access tokens given out so far get a 401 from now on. Refresh tokens still work. */
  expireAccessTokens(): void {
    for (const token of this.issued) this.expired.add(token);
  }

  private provider(origin: string, redirectUri: string): Provider {
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
    const provider = new Provider(origin, {
      clients: [
        {
          client_id: this.oauth.clientId,
          client_secret: this.oauth.clientSecret,
          redirect_uris: [redirectUri],
          grant_types: ["authorization_code", "refresh_token"],
        },
      ],
      clientDefaults: { id_token_signed_response_alg: "ES256" },
      jwks: { keys: [key] },
      cookies: { keys: [randomUUID()] },
      scopes: ["openid", "offline_access", SCOPE],
      pkce: { required: () => true },
      ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, RefreshToken: HOUR, Session: HOUR },
      findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
      issueRefreshToken: () => true,
      rotateRefreshToken: true,
      expiresWithSession: () => false,
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
        resourceIndicators: {
          defaultResource: (context) => {
            // The provider grants nothing to a request that names no scope.
            if (context.oidc.params) context.oidc.params.scope ||= SCOPE;
            return this.apiUrl;
          },
          useGrantedResource: () => true,
          getResourceServerInfo: () => ({ scope: SCOPE, accessTokenFormat: "opaque" }),
        },
      },
    });
    provider.on("access_token.saved", (token) => this.issued.push(token.jti));
    provider.on("refresh_token.saved", (token) => this.issued.push(token.jti));
    return provider;
  }

  private async isAuthorised(provider: Provider, request: IncomingMessage): Promise<boolean> {
    const token = request.headers.authorization?.match(/^Bearer (.+)$/)?.[1];
    return token !== undefined && !this.expired.has(token) && (await provider.AccessToken.find(token)) !== undefined;
  }

  private tools(): McpServer {
    const server = new McpServer({ name: "notes", version: "1.0.0" });
    server.registerTool("list_notes", { description: "Lists the notes.", annotations: { readOnlyHint: true } }, () => ({
      content: [{ type: "text", text: JSON.stringify(this.notes) }],
    }));
    server.registerTool("add_note", { description: "Adds a note.", inputSchema: Note }, ({ text }) => {
      this.notes.push(text);
      return { content: [{ type: "text", text: `Added: ${text}` }] };
    });
    return server;
  }

  private async api(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "GET") return send(response, 200, this.notes);
    if (request.method !== "POST") return send(response, 405, { error: "Use GET or POST." });
    const note = Note.safeParse(await json(request).catch(() => undefined));
    if (!note.success) return send(response, 400, { error: "Send an object with a text." });
    this.notes.push(note.data.text);
    send(response, 201, note.data);
  }
}

/** Signs in and grants whatever was asked for, in place of the two forms. */
async function consent(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: ACCOUNT, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  grant.addResourceScope(String(params.resource), SCOPE);
  const result = { login: { accountId: ACCOUNT }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

function send(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
