import type { Usage } from "./agent.ts";

export function addedUsage(one: Usage, other: Usage): Usage {
  const cost = (one.cost ?? 0) + (other.cost ?? 0);
  const cachedTokens = (one.cachedTokens ?? 0) + (other.cachedTokens ?? 0);
  return {
    iterations: one.iterations + other.iterations,
    inputTokens: one.inputTokens + other.inputTokens,
    outputTokens: one.outputTokens + other.outputTokens,
    ...(cachedTokens > 0 && { cachedTokens }),
    ...(cost > 0 && { cost }),
  };
}
