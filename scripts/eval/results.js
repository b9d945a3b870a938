import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { contents } from "./contents.js";

/**
 * The attempts so far, kept in `file` if there is one. Each carries the settings that it ran with, and a file that
 * holds any with other settings is refused.
 */
export function openResults(file, settings) {
  const attempts = file && existsSync(file) ? read(file) : [];
  for (const attempt of attempts) {
    const names = Object.keys({ ...settings, ...attempt.settings });
    const differing = names.filter((name) => attempt.settings?.[name] !== settings[name]);
    if (differing.length)
      throw new Error(`${file} holds results of other settings (${differing.join(", ")}). Give --out another file.`);
  }
  if (file) mkdirSync(dirname(file), { recursive: true });
  return {
    of: (task, run) => attempts.filter((attempt) => attempt.task === task.name && attempt.run === run.name),
    add(run, finished) {
      attempts.push(...finished.map((attempt) => ({ ...attempt, run: run.name, settings })));
      if (!file) return;
      writeFileSync(`${file}.part`, JSON.stringify(attempts, null, 2), { flush: true });
      renameSync(`${file}.part`, file);
    },
  };
}

function read(file) {
  const text = readFileSync(file, "utf8");
  try {
    return z.array(z.looseObject({ task: z.string() })).parse(JSON.parse(text || "[]"));
  } catch {
    throw new Error(`${file} holds no results of an evaluation. Give --out another file.`);
  }
}

/** Results from before and after a change to a prompt must not be added up either. */
export function fingerprintOf(folder) {
  const hash = createHash("sha256");
  const files = contents(folder);
  for (const path of Object.keys(files).sort()) hash.update(`${path}\0`).update(files[path]);
  return hash.digest("hex").slice(0, 16);
}
