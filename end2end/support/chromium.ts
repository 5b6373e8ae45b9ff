import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

/** A name for the loopback address that browsers treat like any plain-HTTP host on an office network. */
export const OFFICE_HOST: string = "office.test";

export function onPath(...names: string[]): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not installed; ./dev test installs it`);
  return found;
}

export const launchOptions: LaunchOptions = {
  executablePath: process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
  args: [`--host-resolver-rules=MAP ${OFFICE_HOST} 127.0.0.1`, "--disable-quic"],
};
