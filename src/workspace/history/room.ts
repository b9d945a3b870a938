import { firstBytes } from "../../text/cutting.ts";
import type { Sendable } from "../../text/sendable.ts";

// Room is counted in bytes. That keeps to the attachments' limit in bytes, and to the tools' limit in characters.

export const sizeOf = (text: string) => Buffer.byteLength(text);

/** Cuts at a line break where possible, and adds a marker with advice. `advice` gets the number of lines kept. */
export function cutTo(text: Sendable, room: number, advice: (kept: number) => string): string {
  if (sizeOf(text) <= room) return text;
  const marker = (kept: number) => `\n[Cut. ${advice(kept)}]`;
  const left = Math.max(0, Math.floor(room) - sizeOf(marker(text.length)));
  const start = firstBytes(text, left);
  const end = start.lastIndexOf("\n");
  const kept = end > 0 ? start.slice(0, end) : start;
  return kept + marker(kept.split("\n").length);
}

/** The most that each text may take so that all fit. Short ones stay whole, and long ones share the rest. */
export function shareOf(sizes: number[], room: number): number {
  let left = room;
  for (const [at, size] of sizes.toSorted((one, other) => one - other).entries()) {
    const share = left / (sizes.length - at);
    if (size > share) return share;
    left -= size;
  }
  return room;
}
