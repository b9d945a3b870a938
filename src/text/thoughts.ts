const OPENED = /^\s*<(think|thinking)>[\s\S]*?(?:<\/\1>|$)/;
const FENCE_OR_END = /^[ \t]*(?:```|~~~|<{7}|>{7})|(?<![`"'])<\/think(?:ing)?>/gm;

/** What follows a model's reasoning. Where the chat template opens the reasoning, only its closing tag arrives. */
export function withoutThoughts(text: string): string {
  const opened = OPENED.exec(text);
  if (opened) return text.slice(opened[0].length);
  if (!text.includes("</think")) return text;
  let isCode = false;
  for (const { 0: mark, index } of text.matchAll(FENCE_OR_END)) {
    if (!mark.startsWith("</")) isCode = !isCode;
    else if (!isCode) return text.slice(index + mark.length);
  }
  return text;
}
