const ASKS =
  /^\W*(?:what|why|how|where|which|who|when|does|do (?:we|i|you)|did|is|are|explain|describe|summari[sz]e|tell me)\b/i;
const SUGGESTS = /^\W*(?:(?:how|what) about|why (?:not|don.t))\b/i;

/**
 * Guesses whether the developer only asks a question. A model with tools decides that for itself. One without tools
 * has to be asked either for an answer or for a contract.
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

/** Whether a reply in prose counts as an answer to these words. If not, the model has failed to give a contract. */
export const mayBeAnswered = (words: string) => /[?？؟]/.test(words) || isOnlyQuestion(words);
