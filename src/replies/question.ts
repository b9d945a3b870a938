const ASKS =
  /^\W*(?:what|why|how|where|which|who|when|does|do (?:we|i|you)|did|is|are|explain|describe|summari[sz]e|tell me)\b/i;
const SUGGESTS = /^\W*(?:(?:how|what) about|why (?:not|don.t))\b/i;

/**
 * Whether the developer's words ask for an answer and nothing else. That is only ever a guess, so it decides no more
 * than how a model without tools is asked, since that one cannot be left the choice.
 */
export function isOnlyQuestion(words: string): boolean {
  const sentences = words
    .trim()
    .slice(0, 2000)
    .split(/(?<=[.?!])\s+/);
  // "When the list is empty, print nothing" starts like one too.
  const asks = (sentence: string) =>
    ASKS.test(sentence) &&
    !SUGGESTS.test(sentence) &&
    (sentence.endsWith("?") || !/^\W*(?:when|where)\b/i.test(sentence));
  return sentences.every(asks);
}

/** Whether prose in reply to these words is an answer, and no failure to give a contract. */
export const mayBeAnswered = (words: string) => /[?？؟]/.test(words) || isOnlyQuestion(words);
