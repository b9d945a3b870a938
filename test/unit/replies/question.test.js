import assert from "node:assert/strict";
import { isOnlyQuestion, mayBeAnswered } from "../../../src/replies/question.ts";

describe("whether the developer only asks", () => {
  for (const [words, isOnly, mayBe] of [
    ["What does this function do?", true, true],
    ["explain the retry logic", true, true],
    ["Where is the port set? Is it configurable?", true, true],
    ["Why is this slow? Make it faster.", false, true],
    ["Can you add a flag?", false, true],
    ["How about a flag?", false, true],
    ["这个函数做什么？", false, true],
    ["When the list is empty, print nothing", false, false],
    ["Do not print empty lists", false, false],
    ["Add a flag", false, false],
  ]) {
    it(words, () => assert.deepEqual([isOnlyQuestion(words), mayBeAnswered(words)], [isOnly, mayBe]));
  }
});
