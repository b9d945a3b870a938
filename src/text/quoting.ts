/** A code block that its own content cannot close. */
export function fence(text: string): string {
  const mark = ticksAround(text).padEnd(3, "`");
  return `${mark}\n${text}${text.endsWith("\n") ? "" : "\n"}${mark}`;
}

/** The code span that reads back as exactly this text, on one line. */
export function code(text: string): string {
  const pad = /^[` ]|[` ]$/.test(text) ? " " : "";
  return `${ticksAround(text)}${pad}${text.replace(/[\r\n]+/g, " ")}${pad}${ticksAround(text)}`;
}

/** A run of backticks that is longer than any in the text. */
export const ticksAround = (text: string) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
