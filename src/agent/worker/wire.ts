/** A request's or a reply's JSON, with the fields that are read here. Which of them it has depends on the format. */
export interface Wire {
  [field: string]: unknown;
  type?: string;
  id?: string;
  role?: string;
  call_id?: string;
  content?: string | Wire[] | null;
  system?: Wire[];
  messages?: Wire[];
  input?: Wire[];
  tool_calls?: Wire[];
  reasoning_details?: Wire[];
  choices?: Wire[];
  delta?: Wire;
  item?: Wire;
  content_block?: Wire;
}

export type Format = "ollama" | "chat" | "responses" | "anthropic" | "gemini" | "bedrock";

const endings: [Format, RegExp][] = [
  ["ollama", /\/api\/chat$/],
  ["chat", /\/chat\/completions$/],
  ["responses", /\/responses$/],
  ["anthropic", /(\/messages|:streamRawPredict)$/],
  ["gemini", /:streamGenerateContent$/],
  ["bedrock", /\/converse-stream$/],
];

export const formatOf = (path: string) => endings.find(([, ending]) => ending.test(path))?.[0];

export const listOf = (value: unknown): Wire[] => (Array.isArray(value) ? value : []);

export function jsonIn(text: string): Wire | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
