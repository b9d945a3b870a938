// Lists what would be hidden from a model in some folders, to count the false alarms: node scripts/list-keys.js FOLDER…
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { keysIn } from "../src/text/keys/finding.ts";

for (const folder of process.argv.slice(2)) {
  const total = { files: 0, lines: 0, keys: 0 };
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const text = entry.isFile() && !/[\\/]\.git[\\/]/.test(path) ? readFileSync(path, "utf8") : "\0";
    if (text.includes("\0")) continue;
    total.files++;
    total.lines += text.split("\n").length;
    for (const [[from, to]] of await keysIn(text, [])) {
      total.keys++;
      const lead = text.slice(Math.max(0, from - 50), from).replace(/\s+/g, " ");
      console.log(`${path}: ${lead}«${text.slice(from, Math.min(to, from + 30))}»`);
    }
  }
  console.log(`${folder}: ${total.keys} keys in ${total.files} files and ${total.lines} lines`);
}
