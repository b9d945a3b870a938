import { isDeepStrictEqual } from "node:util";
import { withoutThoughts } from "../../text/thoughts.ts";
import type { WorkerTurn } from "../protocol.ts";
import { type AgentMessage, callsIn } from "./messages.ts";

// Signs of a model or server that cannot do what was asked, where neither says so in a standard way.

const REFUSES_TOOLS =
  /(?:not|n't|no endpoints found that) support(?:s|ed)?:? (?:for )?['"`]?(?:tool|function)|(?:tools?|tool.(?:use|choice|call\w*)|function.call\w*)\b.{0,40}\b(?:not (?:supported|enabled)|unsupported|requires? --)/i;
const BREAKS_CALLS = /(?:pars\w+|invalid|malformed) (?:\w+ )?(?:tool|function).call|tool_use_failed/i;
/** Copilot's words for one bad reply of a model that can call tools. */
const MALFORMED_CALL = /Invalid JSON for tool call/;

/** Why a server's error rules tools out, if it does. */
export function toolTrouble(body: string): "refused" | "broken" | "malformed" | undefined {
  if (MALFORMED_CALL.test(body)) return "malformed";
  return REFUSES_TOOLS.test(body) ? "refused" : BREAKS_CALLS.test(body) ? "broken" : undefined;
}

export function callsAsText(text: string, tools: { name: string }[]): boolean {
  const name = `(?:${tools.map((tool) => tool.name).join("|")})`;
  const call = new RegExp(`\\b(?:name|tool|function)["']? ?[:=] ?["']?${name}\\b|<${name}>|^\\W{0,3}${name}\\(`, "m");
  return tools.length > 0 && call.test(withoutThoughts(text));
}

/** The SDK keeps the text of arguments that it could not use. A call of an unknown tool is not broken in this sense. */
export function hasBrokenCall(content: AgentMessage["content"]): boolean {
  return content.some((part) => {
    const raw = part.type === "tool-call" && (part.metadata as { rawInputText?: string } | undefined)?.rawInputText;
    try {
      return typeof raw === "string" && JSON.parse(raw) === undefined;
    } catch {
      return true;
    }
  });
}

/** The last five calls were the same, or every call of the last six replies failed. */
export function isLooping(messages: AgentMessage[]): boolean {
  const last = messages.flatMap(callsIn).slice(-5);
  if (last.length === 5 && last.every((call) => isDeepStrictEqual(call, last[0]))) return true;
  const success = messages.findLastIndex(({ content }) =>
    content.some((part) => part.type === "tool-result" && !part.isError),
  );
  return messages.slice(success + 1).filter((message) => callsIn(message).length > 0).length >= 6;
}

const REPEATED_CHARACTERS = 1500;
const REPEATS = 3;
const ENDING_CHARACTERS = 1000;

/** Whether a reply has ended in the same text over and over, unless it is copying such a stretch from its prompt. */
export function isRepeatingItself(reply: string, { system }: WorkerTurn): boolean {
  if (reply.length < REPEATED_CHARACTERS) return false;
  // What repeats can be a word or a whole file. Its length is how far back the reply's ending last came.
  const ending = reply.length - ENDING_CHARACTERS;
  const period = ending - reply.lastIndexOf(reply.slice(ending), ending - 1);
  const length = Math.max(REPEATED_CHARACTERS, period * REPEATS);
  const repeats = length <= reply.length && reply.endsWith(reply.slice(-length, -period));
  return repeats && !system.includes(reply.slice(-length / 2));
}

/**
 * Behind an OpenAI-style address, Ollama and LM Studio cut a long prompt and answer all the same. Only their count
 * of its tokens shows it: far too few for its length and its words, or exactly a window's worth. No window is under 2,048.
 */
export function wasCut({ model, system, prompt }: WorkerTurn, counted: number): boolean {
  if (!["openai-compatible", "lmstudio"].includes(model.provider) || counted < 2000) return false;
  const sent = `${system} ${prompt}`;
  const isWindow = Number.isInteger(Math.log2(counted)) && counted < sent.length / 3;
  return isWindow || (counted < sent.length / 6 && counted < (sent.match(/[\p{L}\p{N}]+/gu)?.length ?? 0));
}
