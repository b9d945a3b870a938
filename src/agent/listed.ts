import type { ModelName, Provider } from "./agent.ts";

/** `hasKeyVariable`: the provider's usual environment variable is set. */
export type ListedProvider = Provider & { hasKeyVariable?: boolean };

export type ListedModel = ModelName & { isRecommended?: boolean };
