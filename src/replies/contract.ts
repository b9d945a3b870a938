import * as z from "zod";
import { type Contract, contractSchema, fileChange } from "../contract/contract.ts";
import { isBareCommand } from "../text/commands.ts";
import { argumentsOf, isFields, listed, objectIn, PATH_KEY, renamed } from "./json.ts";

const ACTIONS: Record<string, string> = {
  modify: "edit",
  update: "edit",
  add: "create",
  new: "create",
  remove: "delete",
  rename: "move",
};

const lines = (value: unknown) => (Array.isArray(value) ? value.join("\n") : value);

/** One file of a contract or of a request for changes, as models spell it. */
export const looseFile = z.preprocess((given) => {
  const file = renamed(given, { path: PATH_KEY, change: /^(?:changes|description|instructions?)$/ });
  if (!isFields(file)) return { path: file, action: "edit", change: "" };
  const action = String(file.action ?? "edit").toLowerCase();
  return { ...file, action: ACTIONS[action] ?? action, change: lines(file.change) ?? "" };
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
  const found = objectIn(text);
  return argumentsOf("submit_contract", found) ?? (found && "goal" in found && "files" in found ? found : undefined);
}

/**
 * The contract's schema for a model without tools. Such a model fills in every field, at a few tokens a second, so
 * this has only the fields that a write needs. Findings come first, since that is the model's one chance to think.
 */
export const plainContract = z.object({
  findings: z.string(),
  goal: contractSchema.shape.goal,
  files: z
    .array(
      fileChange.pick({ path: true }).extend({
        action: fileChange.shape.action.extract(["edit", "create", "delete"]),
        change: fileChange.shape.change,
      }),
    )
    .max(30),
  checks: z.array(z.object({ command: z.string() })).max(3),
});
