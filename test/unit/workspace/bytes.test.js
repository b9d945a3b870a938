import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { applyEdits, rewrite } from "../../../src/text/edits.ts";
import { readText, writeText } from "../../../src/workspace/files/encoding.ts";
import { hashOf, snapshot } from "../../../src/workspace/files/snapshot.ts";
import { makeProject, makeTarget, nodeCodec } from "../../support/target.js";
import { writeOne } from "../../support/write-one.js";

const edit = (old_text, new_text) => ({ old_text, new_text });
const plain = (text) => text.replace(/\r\n?/g, "\n");
const latin = (text) => Buffer.from(text, "latin1");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

async function changed(bytes, change, encoding) {
  const target = makeTarget("/project", { codec: nodeCodec(encoding) });
  const read = await readText(target, "f.txt", bytes === null ? null : Buffer.from(bytes));
  const text = typeof change === "string" ? rewrite(read.text, change) : await applyEdits(read.text, change);
  return Buffer.from(await writeText(target, { ...read, text }));
}

describe("bytes under an edit", () => {
  for (const [name, before, change, after, encoding] of [
    ["CRLF", "a\r\nb\r\n", [edit("b", "B\nC")], "a\r\nB\r\nC\r\n"],
    ["a match across CRLF", "a\r\nb\r\nc", [edit("a\nb\n", "x\n")], "x\r\nc"],
    ["a match that starts at a CRLF", "a\r\nb\r\n", [edit("\nb", "")], "a\r\n"],
    ["a model that writes CRLF", "a\nb\n", [edit("a\r\nb", "x\r\ny")], "x\ny\n"],
    ["mixed endings", "a\r\nb\nc\n", [edit("c", "C")], "a\r\nb\nC\n"],
    ["mixed endings in the quoted lines", "a\r\nb\nc\r\n", [edit("a\nb\nc\n", "a\nb\nx\nc\n")], "a\r\nb\nx\nc\r\n"],
    ["mixed endings, whole content", "a\r\nb\nc\r\n", "new\na\nb\nC\nd\n", "new\r\na\r\nb\nC\r\nd\r\n"],
    ["lone CR", "a\rb\r", [edit("a\nb", "a\nx\nb")], "a\rx\rb\r"],
    ["a CR that comes to stand before an LF", "a\rb\nc", [edit("b", "")], "a\r\n\nc"],
    ["no final newline", "a\nb", [edit("a", "A")], "A\nb"],
    ["an open last line", "a\r\nb", [edit("b", "b\nc")], "a\r\nb\r\nc"],
    ["a BOM", "\ufeffa\n", [edit("a", "A")], "\ufeffA\n"],
    ["a BOM that the model repeats", "\ufeffa\n", [edit("\ufeffa", "\ufeffA")], "\ufeffA\n"],
    ["a BOM, whole content", "\ufeffa\n", "b\n", "\ufeffb\n"],
    ["a BOM in whole content", "\ufeffa\n", "\ufeffb\n", "\ufeffb\n"],
    ["UTF-16", utf16("é\r\nb\r\n"), [edit("b", "文\n😀")], utf16("é\r\n文\r\n😀\r\n")],
    ["big-endian UTF-16", utf16("a\n").swap16(), "b\n", utf16("b\n").swap16()],
    ["windows-1252", latin("\xa9\nx=1\n"), [edit("1", "€")], latin("\xa9\nx=\x80\n"), "windows1252"],
    ["replacement patterns", "a\n", [edit("a", "$$ $& $'")], "$$ $& $'\n"],
    ["edits out of order that touch", "abc", [edit("c", "a"), edit("ab", "c")], "ca"],
    ["an empty file", "", [edit("", "a\n")], "a\n"],
    ["emptying", "a\r\n", "", ""],
    ["a new file's own endings", null, "@echo off\r\n", "@echo off\r\n"],
  ]) {
    it(name, async () => assert.deepEqual(await changed(before, change, encoding), Buffer.from(after)));
  }

  for (const [name, before, change, message, encoding] of [
    ["an absent old_text", "a\n", [edit("a", "b"), edit("b", "c")], /Edit 2: .*not in the file.*send them all again/],
    ["two matches", "a\nb\nb\n", [edit("a", ""), edit("b", "")], /Edit 2: .*more than once \(lines 2 and 3\)/],
    ["matches that overlap themselves", "aaa", [edit("aa", "")], /more than once/],
    ["overlapping edits", "abc", [edit("ab", ""), edit("bc", "")], /Edits 1 and 2 overlap/],
    ["more edits than a huge file takes", "a".repeat(2 ** 24), Array(251).fill(edit("b", "")), /at most 250 edits/],
    ["an empty old_text", "a", [edit("", "b")], /text to find is empty/],
    ["wrong indentation, with the real text", "x\n\tgo();\n", [edit("  go();", "")], /line 2 the file has:\n\tgo\(\);/],
    ["bytes that are not UTF-8", latin("// \xa9\nx=1\n"), [edit("1", "2")], /not valid utf8.*files\.encoding/],
    ["a binary file", latin("PK\0\0"), "a", /binary/],
    ["a character that the encoding lacks", "a", "a文", /windows1252, cannot hold "文" \(U\+6587\)/, "windows1252"],
    ["half a surrogate pair", "a", "\ud83d", /cannot hold/],
    ["a NUL", "a", "a\0", /NUL/],
  ]) {
    it(`refuses ${name}`, () => assert.rejects(changed(before, change, encoding), message));
  }

  it("keeps each line's ending in a long mixed file changed at both ends", () => {
    const middle = Array.from({ length: 20_000 }, (_, line) => `l${line % 7}${line % 3 ? "\n" : "\r\n"}`).join("");
    assert.equal(rewrite(`a\n${middle}z\n`, `A\nB\n${plain(middle)}Z\n`), `A\nB\n${middle}Z\n`);
  });

  it("converts a long run of CRLFs", () => {
    const text = `a${"\r\n".repeat(40_000)}z`;
    assert.equal(rewrite("x\n", text), plain(text));
  });

  it("ends, with exactly the content, when a long mixed file is turned upside down", () => {
    const lines = Array.from({ length: 50_000 }, (_, line) => `${line}${line % 3 ? "\n" : "\r\n"}`);
    const content = plain(lines.toReversed().join(""));
    assert.equal(plain(rewrite(lines.join(""), content)), content);
  });

  const textOf = (...units) =>
    fc.string({ unit: fc.constantFrom("a", "b", " ", "é", "€", "$&", ...units), maxLength: 30 });
  const mixed = textOf("\n", "\r\n", "\r\n", "\n");

  it("leaves every byte outside a random edit, and undo restores the original", async () => {
    const root = makeProject({}, { git: false });
    const encodings = fc.constantFrom("utf8", "utf8bom", "utf16le", "utf16be", "windows1252");
    const property = fc.asyncProperty(
      encodings,
      mixed,
      mixed,
      mixed,
      textOf("\n"),
      async (encoding, head, old, tail, text) => {
        const codec = nodeCodec(encoding === "windows1252" ? encoding : "utf8");
        const original = await codec.encode(`${head}<${old}>${tail}`, encoding);
        writeFileSync(join(root, "f.txt"), original);
        const before = await snapshot(root, "f.txt");
        const bytes = await changed(before.bytes, [edit(`<${plain(old)}>`, text)], encoding);
        const write = { root, path: "f.txt", isUnsaved: () => false };
        await writeOne({ ...write, expected: before.hash, bytes });

        const disk = readFileSync(join(root, "f.txt"));
        const prefix = (await codec.encode(head, encoding)).length;
        const suffix = original.length - (await codec.encode(`${head}<${old}>`, encoding)).length;
        assert.deepEqual(disk.subarray(0, prefix), original.subarray(0, prefix));
        assert.deepEqual(disk.subarray(disk.length - suffix), original.subarray(original.length - suffix));
        assert.equal(plain(await codec.decode(disk, encoding)), plain(head) + text + plain(tail));

        await writeOne({ ...write, expected: hashOf(bytes), bytes: before.bytes });
        assert.deepEqual(readFileSync(join(root, "f.txt")), original);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it("rewrites to exactly the content, and to the same bytes when nothing changed", async () => {
    const any = textOf("\n", "\r\n", "\r");
    const property = fc.asyncProperty(any, any, async (original, content) => {
      assert.equal(rewrite(original, plain(original)), original);
      assert.equal(plain(rewrite(original, content)), plain(content));
      const edited = await applyEdits(`${original}<>${original}`, [edit("<>", content)]);
      assert.equal(plain(edited), plain(original) + plain(content) + plain(original));
    });
    await fc.assert(property, { seed: 2, numRuns: 2000 });
  });
});
