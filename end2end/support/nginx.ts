import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { onPath } from "./chromium.ts";

export interface Nginx {
  url: string;
  stop(): Promise<void>;
}

/** nginx with nothing set but `proxy_pass`, and where it keeps its own files. */
export async function startNginx(upstream: string): Promise<Nginx> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");

  const folder = mkdtempSync(join(tmpdir(), "nginx-"));
  chmodSync(folder, 0o755);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const site = `server { listen 127.0.0.1:${port}; location / { proxy_pass ${upstream}; } }`;
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")} ${site} }`,
  );
  const child: ChildProcess = spawn(onPath("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "error.log"]);
  const url = `http://127.0.0.1:${port}`;
  await expect(async () => expect((await fetch(`${url}/healthz`)).ok).toBe(true)).toPass();
  const stop = async (): Promise<void> => {
    child.kill();
    await once(child, "exit");
    rmSync(folder, { recursive: true });
  };
  return { url, stop };
}
