import type { Question } from "../../controller/live.ts";
import { totalUsage } from "../../task/progress.ts";
import type { Task } from "../../task/state.ts";
import type { Card } from "../protocol.ts";
import { action, stop } from "./buttons.ts";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

/** Such as "48.2K tokens · $0.31". Undefined until the model has replied. */
export function spendingLine(task: Task): string | undefined {
  const replied = task.steps.flatMap(({ usage }) => (usage?.iterations ? usage : []));
  if (!replied.length) return undefined;
  const { inputTokens, outputTokens, cost } = totalUsage(task);
  if (!inputTokens && !outputTokens) return "Tokens and price not known";
  const tokens = `${compact.format(inputTokens + outputTokens)} tokens`;
  if (!cost) return `${tokens} · price not known`;
  const isPartial = replied.some((usage) => usage.cost === undefined && usage.inputTokens > 0);
  return `${tokens} · ${dollars(cost)}${isPartial ? ", and some at a price that is not known" : ""}`;
}

export function spendingCard(task: Task, { title, input }: Question): Card {
  const limit = dollars(Number(input));
  return {
    title,
    body: `This task has cost ${dollars(totalUsage(task).cost ?? 0)}. Its drafts are kept either way. The limit is the setting \`taskContract.spendingLimit\`.`,
    primary: action(`Go on for another ${limit}`, { type: "answerCall", allowed: true }),
    secondary: stop,
    actions: [],
  };
}

/** A sum under a cent is not shown as nothing. */
const dollars = (sum: number) =>
  `$${sum.toLocaleString("en-US", sum < 0.01 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
