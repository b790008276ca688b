/** Handles one kind of mixed file. Its `part` is the tests or settings, and its `rest` is everything else. */
export interface Mixture {
  kind: 'test' | 'setting';
  /** Returns both parts in a form for comparing. Pass the empty text for a file that does not exist. */
  split(text: string): { part: string; rest: string };
  /** Returns `onto` with its part replaced by that of `from`. With `keepsNew`, tests that only `onto` has stay. */
  graft(onto: string, from: string, keepsNew: boolean): string;
  /** Whether the part makes a valid file without the rest. */
  standsAlone: boolean;
}
