import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base } from "./fixtures.ts";

/** The server's wall clock. libfaketime adds this offset to it; timers run as usual. */
export class Clock {
  private readonly folder: string = mkdtempSync(join(tmpdir(), "cothread-clock-"));
  readonly settings: Record<string, string> = {
    LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
    FAKETIME_TIMESTAMP_FILE: join(this.folder, "offset"),
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
    NO_FAKE_STAT: "1",
  };

  /** It runs on from there. */
  set(to: Date): void {
    const [next, seconds] = [join(this.folder, "next"), Math.ceil((to.getTime() - Date.now()) / 1000)];
    writeFileSync(next, seconds < 0 ? String(seconds) : `+${seconds}`);
    renameSync(next, this.settings.FAKETIME_TIMESTAMP_FILE);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}

/** Tests whose server reads `clock`, which is at first the real one. */
export const test = base.extend<{ clock: Clock }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  clock: async ({}, use) => {
    const clock = new Clock();
    clock.set(new Date());
    await use(clock);
    clock.remove();
  },
  settings: async ({ clock }, use) => use(clock.settings),
});
