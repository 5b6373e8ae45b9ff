import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY: string =
  process.env.COTHREAD_BINARY ?? fileURLToPath(new URL("../../target/debug/cothread", import.meta.url));

/** The real binary, with a data folder of its own. */
export class Cothread {
  url: string = "http://127.0.0.1:0";
  private readonly folder: string = mkdtempSync(join(tmpdir(), "cothread-"));
  private process?: ChildProcess;
  private printed?: AsyncIterator<string>;

  constructor(private readonly settings: Record<string, string>) {}

  /** Starts it, on the same port if it has run before. */
  async start(): Promise<void> {
    const child = spawn(BINARY, ["serve", "--listen", new URL(this.url).host], {
      env: this.environment(),
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = child;
    this.printed = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.url = await this.nextAddress();
  }

  /** The next address that it prints: first its own, then the link that makes the admin. */
  async nextAddress(): Promise<string> {
    for (;;) {
      const line = await this.printed?.next();
      if (!line || line.done) throw new Error("the server ended");
      const address = /http:\S+/.exec(line.value);
      if (address) return address[0];
    }
  }

  /** Runs a command beside the server, and returns the last line that it printed. */
  command(...words: string[]): string {
    return execFileSync(BINARY, words, { env: this.environment(), encoding: "utf8" }).trim().split("\n").pop() ?? "";
  }

  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  private environment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("COTHREAD_"));
    return { ...Object.fromEntries(inherited), COTHREAD_DATA_DIR: this.folder, ...this.settings };
  }
}
