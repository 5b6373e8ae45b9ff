import { expect, test } from "../support/fixtures.ts";

/** Safari ends the composition first, then sends an Enter that only its key code gives away. */
const confirmLikeSafari = (field) =>
  field.evaluate((element) => {
    element.dispatchEvent(new CompositionEvent("compositionend", { bubbles: true }));
    const enter = { key: "Enter", keyCode: 229, isComposing: false, bubbles: true, cancelable: true };
    return element.dispatchEvent(new KeyboardEvent("keydown", enter));
  });

test("the Enter that confirms an input method's text sends nothing, in any field", async ({ ada }) => {
  await ada.open(`/c/${await ada.create("IME")}`);
  await ada.button("Team").click();
  await ada.composer.fill("补数");
  await confirmLikeSafari(ada.composer);
  await expect(ada.composer).toHaveValue("补数");
  await ada.composer.press("Enter");
  await expect(ada.message(1)).toContainText("补数");

  await ada.act(1, "Edit");
  const editor = ada.page.getByRole("textbox", { name: "Edit" });
  await editor.fill("未保存");
  await confirmLikeSafari(editor);
  await editor.press("Escape");
  await ada.button("IME").click();
  expect(await confirmLikeSafari(ada.page.getByLabel("Title")), "the form would be submitted").toBe(false);
  await ada.reload();
  await expect(ada.texts).toHaveText(["补数"]);
});

test("a draft survives a reload, and each conversation has its own", async ({ ada }) => {
  const [first] = [await ada.create("First"), await ada.create("Second")];
  await ada.open(`/c/${first}`);
  await ada.composer.pressSequentially("half a");
  await ada.composer.press("Shift+Enter");
  await ada.composer.pressSequentially("thought");
  await ada.reload();
  await expect(ada.composer).toHaveValue("half a\nthought");
  await ada.page.getByRole("link", { name: "Second" }).click();
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("Second");
  await expect(ada.composer).toHaveValue("");
  await ada.page.goBack();
  await expect(ada.composer).toHaveValue("half a\nthought");
});

test("20,000 pasted lines are sent whole, and text over the limit stays with a message that says so", async ({
  ada,
}) => {
  const id = await ada.create("Paste");
  await ada.open(`/c/${id}`);
  await ada.button("Team").click();
  const paste = (text) =>
    ada.composer.evaluate(
      (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true })),
      text,
    );
  const log = Array.from({ length: 20_000 }, (_, line) => `line ${line} of a long log`).join("\n");
  await paste(log);
  await ada.composer.press("Enter");
  await expect(ada.message(1)).toBeAttached();
  expect((await ada.api("GET", `/conversations/${id}/messages/1`)).content).toBe(log);

  await paste(`${"x".repeat(999)}\n`.repeat(2200));
  await ada.composer.press("Enter");
  await expect(ada.page.getByRole("alert")).toContainText("limit of 2 MiB");
  expect((await ada.composer.inputValue()).length).toBe(2_200_000);
});

test("text that the server refuses comes back to the composer with the cause", async ({ ada }) => {
  await ada.open(`/c/${await ada.create("Refused")}`);
  await ada.page.route("**/messages", (route) =>
    route.continue({ postData: { ...route.request().postDataJSON(), reply_to: 99 } }),
  );
  await ada.send("Keep these words");
  await expect(ada.page.getByRole("alert")).toContainText("no message at that position");
  await expect(ada.composer).toHaveValue("Keep these words");
  await expect(ada.texts).toHaveCount(0);
});

test("Team stays chosen through a new conversation's first message and a reload", async ({ ada }) => {
  await ada.open("/");
  await ada.button("Team").click();
  await ada.send("For people only");
  await expect(ada.message(1)).toContainText("To the team");
  await ada.reload();
  await expect(ada.button("Team")).toHaveAttribute("aria-pressed", "true");
  await ada.open("/");
  await expect(ada.button("Ask")).toHaveAttribute("aria-pressed", "true");
});

test("Enter in search opens a hit for what was just typed, and a link to no message says so", async ({ ada }) => {
  const id = await ada.import("Animals", ["the walrus", "filler", "the heron"]);
  await ada.indexed();
  await ada.open(`/c/${id}/m/99`);
  await expect(ada.page.getByRole("alert")).toHaveText("There is no message #99 in this conversation.");
  await ada.page.keyboard.press("Control+k");
  await ada.query.fill("walrus");
  await expect(ada.hits).toContainText("walrus");
  await ada.query.fill("heron");
  await ada.page.keyboard.press("Enter");
  await expect(ada.page.locator(".message.target")).toContainText("the heron");
  await expect(ada.page.getByRole("alert")).toHaveCount(0);
});
