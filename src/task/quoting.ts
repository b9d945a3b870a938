/** A code block that its own content cannot close. */
export function fence(text: string): string {
  const mark = ticks(text, 3);
  return `${mark}\n${text}${text.endsWith("\n") ? "" : "\n"}${mark}`;
}

export function code(text: string): string {
  const mark = ticks(text, 1);
  const pad = text.includes("`") ? " " : "";
  return `${mark}${pad}${text.replace(/[\r\n]+/g, " ")}${pad}${mark}`;
}

const ticks = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
