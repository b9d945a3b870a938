import assert from "node:assert/strict";
import { definedIn } from "../../../src/text/definitions.ts";

describe("the name that a line defines", () => {
  it("is none for a statement that calls a function and opens a block", () => {
    const statements = [
      "\tif isSpace(char) {",
      "  else if isReady(door) {",
      "\tswitch kindOf(node) {",
      "    match parse(text) {",
      "    for item in items(list) {",
      "  for await (line of lines) {",
      "  foreach (var item in list) {",
      "  synchronized(this) {",
      "\tdefer func() {",
    ];
    assert.deepEqual(statements.filter(definedIn), []);
  });

  it("may be a word that starts such a statement in another language", () => {
    const lines = ["  match(text) {", "lock = Lock()", "  synchronized void add(int n) {", "func when(at Time) {"];
    assert.deepEqual(lines.map(definedIn), ["match", "lock", "add", "when"]);
  });
});
