import { expect, test } from "../support/fixtures.ts";

test("two people watch one conversation, and questions sent together are answered in turn", async ({
  ada,
  bo,
  model,
}) => {
  const id = await ada.create("Backfill", bo);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await ada.send("Why did it fail?");
  const first = await model.next();
  first.think("Check the partitions.");
  first.say("The partition ");
  await expect(bo.message(2).locator(".prose")).toHaveText("The partition");
  await expect(bo.page.getByText("Check the partitions.")).toBeHidden();
  await bo.page.getByText("Reasoning").click();
  await expect(bo.page.getByText("Check the partitions.")).toBeVisible();

  await bo.send("And how late?");
  await expect(ada.message(3)).toContainText("Queued, next in line");
  await bo.page.close();
  first.finish("was late.");
  const second = await model.next();
  expect(second.messages.slice(1).map((message) => message.content)).toEqual([
    "Ada: Why did it fail?",
    "The partition was late.",
    "Bo: And how late?",
  ]);
  second.finish("Two hours.");
  await expect(ada.texts).toHaveText(["Why did it fail?", "The partition was late.", "And how late?", "Two hours."]);
  await ada.choose(4, "What the model was given");
  await expect(ada.page.getByRole("complementary")).toContainText("Bo: And how late?");
});

test("the first message makes and names a conversation, which can be renamed and deleted", async ({ ada, model }) => {
  await ada.open("/");
  await ada.send("How do I rotate the keys?");
  (await model.next()).finish("Carefully.");
  await expect(ada.texts).toHaveText(["How do I rotate the keys?", "Carefully."]);
  const entry = ada.page.locator(".recent li");
  await expect(entry).toHaveText("How do I rotate the keys?");

  await entry.hover();
  await entry.getByRole("button", { name: "Rename" }).click();
  await ada.page.getByLabel("Title").fill("Key rotation");
  await ada.page.keyboard.press("Enter");
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("Key rotation");
  await expect(ada.page).toHaveTitle("Key rotation · Cothread");

  await entry.hover();
  await entry.getByRole("button", { name: "Delete" }).click();
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(ada.page.getByText("What are you working on?")).toBeVisible();
  await expect(entry).toHaveCount(0);
});

test("stop, cancel, move to the front and retry", async ({ ada, model }) => {
  await ada.open(`/c/${await ada.create("Queue")}`);
  await ada.send("one");
  (await model.next()).say("Half an ans");
  await expect(ada.message(2)).toContainText("Half an ans");
  for (const text of ["two", "three", "four"]) await ada.send(text);
  await expect(ada.message(5)).toContainText("Queued, 2 ahead");
  await ada.act(3, "Cancel");
  await ada.act(5, "Move to front");
  await expect(ada.message(5)).toContainText("Queued, next in line");
  await ada.button("Stop").click();
  await expect(ada.message(2)).toContainText("Stopped");

  const front = await model.next();
  expect(front.messages.slice(1).map((message) => message.content)).toEqual(["Ada: one", "Half an ans", "Ada: four"]);
  front.refuse(401, "The key is wrong");
  (await model.next()).finish("Answer three");
  await expect(ada.page.locator(".trouble")).toContainText("The key is wrong");
  await ada.button("Retry").click();
  (await model.next()).finish("Answer four");
  await expect(ada.texts).toHaveText(["one", "Half an ans", "two", "three", "Answer three", "four", "Answer four"]);
  await expect(ada.page.locator(".trouble")).toHaveCount(0);
  await expect(ada.message(3)).toContainText("Cancelled");
});

test("another reply, choosing between them, editing, threads and deleting reach everyone", async ({
  ada,
  bo,
  model,
}) => {
  const id = await ada.create("Review", bo);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await ada.send("Name a colour");
  (await model.next()).finish("Red");
  await bo.act(2, "Ask for another reply");
  (await model.next()).finish("Blue");
  await expect(ada.texts).toHaveText(["Name a colour", "Blue"]);
  await ada.button("Previous reply").click();
  await ada.button("Use this reply").click();
  await expect(bo.texts).toHaveText(["Name a colour", "Red"]);

  await ada.button("Team").click();
  await ada.send("A later note");
  await expect(bo.message(4)).toContainText("To the team");
  await bo.act(2, "Reply");
  await bo.send("Why red?");
  const threaded = await model.next();
  expect(threaded.messages.at(-1).content).toBe('Bo (replying to mock: "Red"): Why red?');
  threaded.finish("It is warm");
  await expect(ada.texts).toHaveText(["Name a colour", "Red", "Why red?", "It is warm", "A later note"]);
  await expect(ada.message(6)).toHaveClass(/threaded/);

  await ada.act(4, "Edit");
  await ada.page.getByRole("textbox", { name: "Edit" }).fill("A **better** note");
  await ada.page.keyboard.press("Enter");
  await expect(bo.message(4).locator(".prose strong")).toHaveText("better");
  await ada.choose(5, "Delete");
  await ada.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(bo.message(5)).toContainText("This message was deleted");
  await expect(bo.page.getByText("Why red?", { exact: true })).toHaveCount(0);
});

test("a removed collaborator's page closes at once", async ({ ada, bo }) => {
  const id = await ada.create("Private again", bo);
  await Promise.all([ada.open(`/c/${id}`), bo.open(`/c/${id}`)]);
  await ada.button("Share").click();
  await ada.button("Remove").click();
  await ada.button("Remove").click();
  await expect(bo.page.getByText("you were removed from it")).toBeVisible();
  await expect(bo.page.locator(".recent li")).toHaveCount(0);
  await expect(ada.page.locator("dialog .people li")).toHaveCount(1);
});
