import type { Locator } from "@playwright/test";
import type { Person } from "./fixtures.ts";

/** An app with an input of each type. */
export const DIGEST = {
  name: "Ticket digest",
  description: "Sums up a team's tickets.",
  prompt: "Sum up the tickets of {{team}} in {{lines}} lines.\nBe {{tone}}.\nThey are in {{export}}.",
  inputs: [
    { name: "team", type: "text", label: "Team" },
    { name: "lines", type: "number", label: "Lines", default: "3" },
    { name: "tone", type: "choice", label: "Tone", choices: ["formal", "casual"] },
    { name: "export", type: "file", label: "Export", required: false },
  ],
};

export function field(person: Person, label: string): Locator {
  return person.page.getByLabel(label, { exact: true }).filter({ visible: true });
}

/** A control of the open dialog. */
export function asked(person: Person, label: string): Locator {
  return person.page.getByRole("dialog").locator(field(person, label));
}

/** The status on a run's own page. */
export function status(person: Person): Locator {
  return person.page.locator(".run-facts .run-status");
}

export function textFile(name: string, text: string): { name: string; mimeType: string; buffer: Buffer } {
  return { name, mimeType: "text/plain", buffer: Buffer.from(text) };
}
