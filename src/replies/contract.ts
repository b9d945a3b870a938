import * as z from "zod";
import { type Contract, contractSchema, fileChange, replacements } from "../contract/contract.ts";
import { isBareCommand } from "../text/commands.ts";
import { argumentsOf, isFields, listed, objectIn, PATH_KEY, renamed } from "./json.ts";

const ACTIONS: Record<string, string> = {
  modify: "edit",
  update: "edit",
  add: "create",
  new: "create",
  remove: "delete",
  rename: "move",
  replace: "edit",
};

const lines = (value: unknown) => (Array.isArray(value) ? value.join("\n") : value);

/** One file of a contract or of a request for changes, as models spell it. */
export const looseFile = z.preprocess((given) => {
  const file = renamed(given, { path: PATH_KEY, change: /^(?:changes|description|instructions?)$/ });
  if (!isFields(file)) return { path: file, action: "edit", change: "" };
  const action = String(file.action ?? "edit").toLowerCase();
  // Some models fill in every field.
  const replace = listed(file.replace).filter((each) => !isFields(each) || each.find || each.with);
  return {
    ...file,
    action: ACTIONS[action] ?? action,
    change: lines(file.change) ?? "",
    ...("replace" in file && { replace: replace.length ? replace : undefined }),
  };
}, fileChange);

function looseChecks(given: unknown): unknown[] {
  return listed(given).flatMap((check): unknown[] => {
    if (typeof check === "string" && check.trim())
      return [isBareCommand(check) ? { command: check } : { manual: check }];
    if (!isFields(check)) return [];
    const said = (key: string) => (typeof check[key] === "string" ? check[key].trim() : "");
    if (said("command")) return [{ command: said("command") }];
    if (said("manual")) return [{ manual: said("manual") }];
    return "command" in check || "manual" in check ? [] : [check];
  });
}

export const looseContract: z.ZodType<Contract> = z.preprocess(
  (given) => {
    const whole = renamed(given, { criteria: /^acceptance.?criteria$/i });
    if (!isFields(whole)) return whole;
    const { files, checks, criteria, ...prose } = whole;
    return {
      ...Object.fromEntries(Object.entries(prose).map(([key, value]) => [key, lines(value)])),
      files: files === undefined ? files : listed(files),
      ...(checks !== undefined && { checks: looseChecks(checks) }),
      ...(criteria !== undefined && { criteria: listed(criteria) }),
    };
  },
  contractSchema
    .extend({ files: z.array(looseFile) })
    .refine(
      ({ checks = [] }) => !checks.some((check) => "command" in check && /[\r\n\u2028\u2029]/.test(check.command)),
      "A check's command must be one line. Join its lines with &&.",
    ),
);

/** The contract in a reply that is JSON, if it is meant as one. */
export function contractIn(text: string): unknown {
  const found = answerIn(text) === undefined ? objectIn(text) : undefined;
  return argumentsOf("submit_contract", found) ?? (found && "goal" in found && "files" in found ? found : undefined);
}

/** The answer in a reply that is JSON, as a model without tools gives it. */
export function answerIn(text: string): string | undefined {
  const { answer, files } = (/^\W{0,8}(?:json\W*)?\{/.test(text) && objectIn(text)) || {};
  return typeof answer === "string" && answer.trim() && !listed(files).length ? answer : undefined;
}

const { path, change } = fileChange.shape;

/**
 * The contract's schema for a model without tools. Such a model fills in every field, at a few tokens a second, so
 * this has only the fields that a write needs. Findings come first, since that is the model's one chance to think.
 */
export const plainContract = z.object({
  findings: z.string(),
  goal: contractSchema.shape.goal,
  files: z
    .array(
      z.union([
        z.object({ path, action: z.enum(["edit", "create", "delete"]), change }),
        z.object({ path, action: z.literal("move"), from: z.string(), change }),
        z.object({ path, action: z.literal("generate"), command: z.string(), change }),
        z.object({ path, action: z.literal("edit"), change, replace: replacements.min(1).max(5) }),
      ]),
    )
    .max(30),
  checks: z.array(z.object({ command: z.string() })).max(3),
});

/** The same, but what is changed must be one of `files`. The action comes first, so that a made-up path cannot settle it. */
export function contractAmong(files: string[]) {
  const real = z.enum(files);
  const entry = z.union([
    z.object({ action: z.enum(["edit", "delete"]), path: real, change }),
    z.object({ action: z.literal("create"), path, change }),
    z.object({ action: z.literal("move"), from: real, path, change }),
    z.object({ action: z.literal("generate"), path, command: z.string(), change }),
  ]);
  return plainContract.extend({ files: z.array(entry).max(30) });
}
