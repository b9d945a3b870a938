const REPEATED = "You just made this call, and the answer is the same. Stop reading, and finish your step now.";

/** Small models repeat a call over and over, and each full answer would fill more of their context. */
export function repeatFilter(): (call: unknown, answer: string) => string {
  let last = "";
  return (call, answer) => {
    const exchange = JSON.stringify([call, answer]);
    const isRepeat = exchange === last;
    last = exchange;
    return isRepeat ? REPEATED : answer;
  };
}
