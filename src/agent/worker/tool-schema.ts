import { isDeepStrictEqual } from "node:util";

type Schema = { [keyword: string]: unknown; properties?: Record<string, unknown>; required?: string[] };

/**
 * One schema that a provider refuses fails every request. Anthropic and OpenAI take only a plain object at the root,
 * and OpenAI no array without `items`. The result allows more than the original, which the tool's server still enforces.
 */
export function acceptedSchema(schema: Schema): Schema {
  const typed: Schema = JSON.parse(JSON.stringify(schema), (_, value) =>
    [value?.type].flat().includes("array") ? { items: {}, ...value } : value,
  );
  const { anyOf, oneOf, allOf, not, enum: values, ...root } = typed;
  const [always, choices] = [branches(allOf, typed), branches(anyOf ?? oneOf, typed)];
  const forms = new Map<string, unknown[]>();
  for (const [name, form] of [root, ...always, ...choices].flatMap((one) => Object.entries(one.properties ?? {}))) {
    const known = forms.get(name) ?? [];
    if (!known.some((other) => isDeepStrictEqual(other, form))) forms.set(name, [...known, form]);
  }
  const properties = [...forms].map(([name, all]) => [name, all.length > 1 ? { anyOf: all } : all[0]]);
  const required = new Set([root, ...always].flatMap((one) => one.required ?? []));
  const sets = choices.map((one) => `(${one.required?.join(", ") ?? ""})`).join(" or ");
  return {
    ...root,
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.size > 0 && { required: [...required] }),
    ...(sets && { description: `${root.description ?? ""} Give one of these sets of fields: ${sets}.`.trim() }),
  };
}

/** A branch is often only a reference to a definition. */
function branches(list: unknown, root: Schema): Schema[] {
  return (Array.isArray(list) ? list : []).map((branch) => {
    const [, group = "", name = ""] = /^#\/([^/]+)\/([^/]+)$/.exec(branch?.$ref) ?? [];
    return { ...(root[group] as Record<string, Schema> | undefined)?.[name], ...branch };
  });
}
