import type { Turn } from "./agent.ts";

export type Redact = (text: string) => string;

/** Replaces each secret wherever it stands. */
export function redactor(secrets: Iterable<string>): Redact {
  const forms = spellingsOf(secrets);
  return (text) => forms.reduce((redacted, form) => redacted.replaceAll(form, "[redacted]"), text);
}

/** Each secret as it appears in plain text, in JSON and in a URL, the longest first. */
export function spellingsOf(secrets: Iterable<string>): string[] {
  const forms = [...secrets]
    // Local servers take dummy keys such as "x" or "ollama", and replacing those would garble every message.
    .filter((secret) => secret.length >= 8)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]);
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

export function secretsOf({ model, mcpServers, proxy }: Pick<Turn, "model" | "mcpServers" | "proxy">): string[] {
  const servers = Object.values(mcpServers).flatMap((server) => server.secrets ?? []);
  return [model.apiKey ?? "", URL.parse(proxy?.url ?? "")?.password ?? "", ...servers];
}
