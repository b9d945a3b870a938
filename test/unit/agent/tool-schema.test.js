import assert from "node:assert/strict";
import { acceptedSchema } from "../../../src/agent/worker/tool-schema.ts";

describe("an MCP tool's schema", () => {
  const text = { type: "string" };
  const object = (properties, ...required) => ({ type: "object", properties, required });

  it("is unchanged if it is plain", () => {
    const plain = {
      ...object({ type: text, tags: { type: "array", items: text } }, "type"),
      additionalProperties: false,
    };
    assert.deepEqual(acceptedSchema(plain), plain);
  });

  it("has the fields of every choice at its root, and says which go together", () => {
    const $defs = { byName: object({ kind: { const: "name" }, name: text }, "kind", "name") };
    const oneOf = [{ $ref: "#/$defs/byName" }, object({ kind: { const: "id" }, id: text, name: text }, "kind", "id")];
    assert.deepEqual(acceptedSchema({ $defs, oneOf }), {
      $defs,
      type: "object",
      properties: { kind: { anyOf: [{ const: "name" }, { const: "id" }] }, name: text, id: text },
      description: "Give one of these sets of fields: (kind, name) or (kind, id).",
    });
  });

  it("requires what each part of an allOf requires", () => {
    const schema = { allOf: [object({ a: text }, "a"), object({ b: text }, "b")], not: { required: ["c"] } };
    assert.deepEqual(acceptedSchema(schema), object({ a: text, b: text }, "a", "b"));
  });

  it("always has properties, and items for an array", () => {
    assert.deepEqual(acceptedSchema({ type: "object" }), { type: "object", properties: {} });
    const { properties } = acceptedSchema(object({ list: { type: ["array", "null"] } }));
    assert.deepEqual(properties.list.items, {});
  });
});
