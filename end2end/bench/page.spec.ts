import type { Page } from "@playwright/test";
import { expect, type Person, test } from "../support/fixtures.ts";

const CODE: string = `\`\`\`python\ndef run(rows):\n${'    rows[0] = load("a partition")  # one step\n'.repeat(15)}\`\`\``;

/** Short lines, and in every five an answer with code. */
function texts(count: number): string[] {
  const line = (number: number): string =>
    `Message ${number}: ${"the partition came late, so 补数 ran twice. ".repeat(6)}`;
  return Array.from({ length: count }, (_, number) => (number % 5 === 4 ? `${line(number)}\n\n${CODE}` : line(number)));
}

/** Spread evenly, each on a passage. */
async function annotate(person: Person, id: string, size: number, count: number): Promise<void> {
  for (let made = 0; made < count; made++) {
    const path = `/conversations/${id}/messages/${size - (made * size) / count}/annotations`;
    await person.api("POST", path, { content: "Did it, or was it queued?", quote: "came late" });
  }
}

function report(what: string, figure: string): void {
  console.log(`  ${what.padEnd(66)} ${figure}`);
}

function median(values: number[]): number {
  return Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);
}

interface Load {
  bytes: number;
  painted: number;
  live: number;
}

async function lastLoad(page: Page): Promise<Load> {
  await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint").length);
  return page.evaluate((): Load => {
    const fetched = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return {
      bytes: fetched.reduce((sum, entry) => sum + (entry as PerformanceResourceTiming).transferSize, 0),
      painted: performance.getEntriesByName("last message")[0].startTime,
      live: performance.getEntriesByName("live")[0].startTime,
    };
  });
}

/** Marks the frame after the last message was parsed, and the moment that the browser takes the page over. */
function markMoments(last: string): void {
  let seen = false;
  new MutationObserver(() => {
    if (!seen && document.querySelector(`${last} .prose`)) {
      seen = true;
      requestAnimationFrame(() => setTimeout(() => performance.mark("last message")));
    }
    if (document.body?.hasAttribute("data-live") && !performance.getEntriesByName("live").length)
      performance.mark("live");
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["data-live"] });
}

test("a cold page", async ({ ada, visitor }) => {
  for (const [size, annotations] of [
    [100, 0],
    [10_000, 0],
    [10_000, 500],
  ]) {
    const id = await ada.import(`${size} with ${annotations}`, texts(size));
    await annotate(ada, id, size, annotations);
    await ada.indexed();
    const loads: Load[] = [];
    while (loads.length < 7) {
      const reader = await visitor({ storageState: await ada.page.context().storageState() });
      await reader.page.addInitScript(markMoments, `#m${size}`);
      await reader.open(`/c/${id}`);
      loads.push(await lastLoad(reader.page));
      await reader.page.close();
    }
    report(
      `a cold page, ${size} messages, ${annotations} annotations`,
      `${median(loads.map((load) => load.bytes / 1000))} kB`,
    );
    report("  the last message is visible after", `${median(loads.map((load) => load.painted))} ms`);
    report("  sending works after", `${median(loads.map((load) => load.live))} ms`);
  }
});

test("typing and scrolling while a reply streams", async ({ ada, model }) => {
  for (const [size, shown, annotations] of [
    [20, 20, 0],
    [2000, 2000, 0],
    [10_000, 100, 500],
  ]) {
    const id = await ada.import(`${size}`, texts(size));
    await annotate(ada, id, size, annotations);
    await ada.open(`/c/${id}`);
    if (annotations) await ada.button("Side panel").click();
    await expect(async () => {
      if (shown > 100)
        await ada.page.locator(".edge button").evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
      expect(await ada.texts.count()).toBe(shown);
    }).toPass({ intervals: [50] });
    await ada.send("Go on");
    const call = await model.next();
    const words = texts(50)
      .join("\n\n")
      .split(/(?<= )/);
    const streaming = setInterval(() => call.say(words.shift() ?? "more "), 10);
    const frames = await ada.composer.evaluate(async (field: HTMLTextAreaElement): Promise<number[]> => {
      const times: number[] = [];
      while (times.length < 300) {
        const started = performance.now();
        field.focus();
        document.execCommand("insertText", false, "x");
        document.getElementById("scroller")?.scrollBy(0, times.length % 100 < 50 ? -60 : 60);
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - started);
      }
      return times.toSorted((a, b) => a - b);
    });
    clearInterval(streaming);
    call.finish();
    const figure = `p50 ${frames[149].toFixed(0)} ms, p95 ${frames[284].toFixed(0)} ms`;
    report(`a frame with a key and a scroll, ${shown} of ${size} drawn, ${annotations} annotations`, figure);
  }
});
