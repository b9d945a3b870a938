import { randomUUID } from "node:crypto";
import type { AgentRunResult, MessageWithMetadata } from "@cline/sdk";
import { limits } from "../../limits.ts";
import { firstChars, lastChars } from "../../text/cutting.ts";
import { type Call, FaultError, type Turn } from "../agent.ts";
import { readTranscript } from "../transcripts.ts";

export type AgentMessage = AgentRunResult["messages"][number];
type Part = AgentMessage["content"][number];

export async function earlierMessages(stateDir: string, sessionId: string): Promise<AgentMessage[]> {
  try {
    const stored: (AgentMessage | MessageWithMetadata)[] = JSON.parse(await readTranscript(stateDir, sessionId));
    return stored.flatMap((message) => ("createdAt" in message ? message : fromCore(message)));
  } catch {
    throw new FaultError("other", "The earlier turns of this session are no longer stored. Start a new task.");
  }
}

export function opening({ prompt, images = [] }: Pick<Turn, "prompt" | "images">): AgentMessage {
  const pictures = images.map(({ mediaType, data }): Part => ({ type: "image", mediaType, image: data }));
  return {
    id: randomUUID(),
    createdAt: Date.now(),
    role: "user",
    content: [...pictures, { type: "text", text: prompt }],
  };
}

export function callsIn({ content }: AgentMessage): Call[] {
  return content.flatMap((part) =>
    part.type === "tool-call" ? { name: part.toolName, input: unwrapped(part.toolName, part.input) } : [],
  );
}

/** A small model may give its whole call, as `{type: "read_git", arguments: {…}}`, where only the arguments belong. */
export function unwrapped(tool: string, input: unknown): unknown {
  const { name, type, arguments: inner, ...others } = (input ?? {}) as Record<string, unknown>;
  const isWholeCall = [name, type].includes(tool) && inner !== undefined && !Object.keys(others).length;
  return isWholeCall ? inner : input;
}

/** Earlier turns may have had tools, and a server without tools refuses a transcript that has calls in it. */
export function withoutCalls(message: AgentMessage): AgentMessage[] {
  const content = message.content.filter(({ type }) => type !== "tool-call" && type !== "tool-result");
  return content.length ? [{ ...message, content }] : [];
}

/** The host's tools bound their own answers, but a skill or an MCP server need not. */
export function answerText(output: unknown): string {
  const text = typeof output === "string" ? output : JSON.stringify(output);
  const excess = text.length - limits.toolResultCharacters;
  const half = limits.toolResultCharacters / 2;
  return excess > 0 ? `${firstChars(text, half)}\n\n[${excess} characters left out]\n\n${lastChars(text, half)}` : text;
}

/** A stored transcript may be in the format of `ClineCore`, whose own conversion the SDK does not export. */
function fromCore({ id = "", ts = 0, role, content, metadata, modelInfo }: MessageWithMetadata): AgentMessage[] {
  if (metadata?.displayOnly) return [];
  const blocks = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  const parts = blocks.flatMap((block): Part | [] => {
    switch (block.type) {
      case "text":
        return { type: "text", text: block.text.replace(/^<user_input mode="act">(.*)<\/user_input>$/s, "$1") };
      case "thinking":
        return { type: "reasoning", text: block.thinking, metadata: { signature: block.signature } };
      case "tool_use": {
        const { id: toolCallId, name: toolName, input, signature } = block;
        return { type: "tool-call", toolCallId, toolName, input, metadata: { signature } };
      }
      case "tool_result": {
        const { tool_use_id: toolCallId, name: toolName, content: output, is_error: isError } = block;
        return { type: "tool-result", toolCallId, toolName, output, isError };
      }
      default:
        return [];
    }
  });
  return [{ id, createdAt: ts, role: parts[0]?.type === "tool-result" ? "tool" : role, content: parts, modelInfo }];
}
