const TEST_PATH =
  /(?:^|\/)(?:__)?(?:tests?|specs?|testdata|fixtures|snapshots|e2e)(?:__)?\/|(?:^|[/._-])(?:conf)?(?:tests?|spec)[._-][^/]*$|(?:Tests?|Spec|IT)\.\w+$|Tests?\/|\.snap$/;
/** Some languages keep their tests beside the code. */
const ASSERTION = /\bassert|\bexpect\(|#\[test\]|@Test\b|^\s*>>> /;
const SWITCHED_OFF = /#\[ignore|@Disabled|@Ignore|\.skip\b/;

export const isTestPath = (path: string) => TEST_PATH.test(path);

/** Whether a change is to a test file, takes away or alters an assertion, or turns a test off. */
export function changesTest(path: string, before: string, after: string): boolean {
  const lost = (from: string, to: string, pattern: RegExp) => {
    const kept = new Set(to.split("\n").map((line) => line.trim()));
    return from.split("\n").some((line) => pattern.test(line) && !kept.has(line.trim()));
  };
  return isTestPath(path) || lost(before, after, ASSERTION) || lost(after, before, SWITCHED_OFF);
}
