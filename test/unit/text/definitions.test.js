import assert from "node:assert/strict";
import { definedIn, definitionsIn } from "../../../src/text/definitions.ts";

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

describe("the names that a file defines", () => {
  for (const [what, text, names] of [
    [
      "wrapped parameters",
      "class A {\r\n  discount(\r\n    a = f(1),\r\n    b = ')',\r\n  ): number {\r\n  }\r\n}",
      ["A", "discount"],
    ],
    ["a brace on its own line", "  public int discount(int a,\n      int b)\n      throws Bad\n  {\n  }", ["discount"]],
    ["wrapped calls and statements", "  run(\n    a,\n  );\n  if (\n    a\n  ) {\n  it('x', () => {\n  });", []],
    ["strings", "  log(\"the function discount\", 'a class Cart');\n  run(); // as def tax does", []],
    [
      "long strings",
      'def a():\n    """The\n    function discount\n    """\nlog(`\nclass Cart\n`)\n/*\n  def tax\n*/',
      ["a"],
    ],
    [
      "stray quotes",
      "// it's `\nconst tick = /`/;\nfn one<'a>(x: &'a str) {\nfunction two() { `` }",
      ["tick", "one", "two"],
    ],
  ]) {
    it(`are ${names.join(", ") || "none"} with ${what}`, () => assert.deepEqual([...definitionsIn(text)], names));
  }
});
