/** A Claude Code transcript in which the agent runs one command between two remarks. */
export function transcript(question: string): string {
  const entries: [string, string | object[]][] = [
    ["user", question],
    ["assistant", [{ type: "text", text: "I will run the **tests** first." }]],
    ["assistant", [{ type: "tool_use", id: "a", name: "Bash", input: { command: "cargo test\n<b>again</b>" } }]],
    ["user", [{ type: "tool_result", tool_use_id: "a", content: "1 failed: retry_backs_off", is_error: true }]],
    ["assistant", [{ type: "text", text: "The backoff is the cause." }]],
  ];
  const line = ([role, content]: [string, string | object[]], at: number): string =>
    JSON.stringify({
      type: role,
      uuid: `${question}-${at}`,
      parentUuid: at ? `${question}-${at - 1}` : null,
      sessionId: question,
      timestamp: "2026-05-08T13:56:00Z",
      message: { id: `message-${at}`, role, content },
    });
  return `${entries.map(line).join("\n")}\n`;
}
