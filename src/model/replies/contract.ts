import * as z from "zod";
import { type Contract, contractSchema, fileChange } from "../../contract/contract.ts";
import { isBareCommand } from "../../text/commands.ts";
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

export const isOneLine = (command: string) => !/[\r\n\u2028\u2029]/.test(command);
export const ONE_LINE = "A command must be one line. Join its lines with &&.";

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
    ...("needs" in file && { needs: file.needs === null ? undefined : listed(file.needs) }),
    ...("read" in file && { read: listed(file.read) }),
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

/** An empty text stands for no formatter, which takes an earlier one out of the contract. */
const looseFormat = (given: unknown) =>
  listed(given)
    .map((each) => String((isFields(each) ? each.command : each) || "").trim())
    .filter((command) => !/^(?:none|n\/a|)$/i.test(command))
    .join(" && ");

export const looseContract: z.ZodType<Contract> = z.preprocess(
  (given) => {
    const whole = renamed(given, { criteria: /^acceptance.?criteria$/i });
    if (!isFields(whole)) return whole;
    const { files, checks, criteria, format, ...prose } = whole;
    return {
      ...Object.fromEntries(Object.entries(prose).map(([key, value]) => [key, lines(value)])),
      files: files === undefined ? files : listed(files),
      ...(checks !== undefined && { checks: looseChecks(checks) }),
      ...(format !== undefined && { format: looseFormat(format) }),
      ...(criteria !== undefined && { criteria: listed(criteria) }),
    };
  },
  contractSchema
    .extend({ files: z.array(looseFile) })
    .refine(
      ({ checks = [], format = "" }) =>
        [format, ...checks.flatMap((check) => ("command" in check ? check.command : []))].every(isOneLine),
      ONE_LINE,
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
