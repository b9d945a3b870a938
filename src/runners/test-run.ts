/** What a command's test runners reported. A command that ran no known runner has none. */
export interface TestRun {
  /** Such as "pytest". */
  runner: string;
  passed: number;
  failed: number;
  skipped: number;
  /**
   * As many names as the runner told, so a list can be shorter than its count. A name is the same in every run and
   * place, and no two tests share one.
   */
  names: { passed: string[]; failed: string[]; skipped: string[] };
  /** The runner reached its end, and no failure kept later tests from running. */
  isComplete: boolean;
  /** The test files or packages that did not compile or import. These count neither as tests nor as failed ones. */
  notLoaded: string[];
  /** Nothing tells how the tests went: the command hides its exit code, and their summary is not in its output. */
  isUnread?: boolean;
}

export const unreadRun = (): TestRun => ({
  runner: "",
  passed: 0,
  failed: 0,
  skipped: 0,
  names: { passed: [], failed: [], skipped: [] },
  isComplete: false,
  notLoaded: [],
  isUnread: true,
});
