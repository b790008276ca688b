import type { ChangedFile, Repository } from '../../model/ports/git.ts';
import type { Settings } from '../../model/settings.ts';

/**
 * `test` holds test cases. `support` is a fixture, helper, mock or snapshot. `setting` is a script, or the
 * configuration of a runner, linter or compiler. Everything else, dependencies and docs too, is `code`.
 */
export type FileKind = 'test' | 'support' | 'setting' | 'code';

/**
 * What a whole file is for. Support is a `helper` if it is code that tests load, and else `data`. A `set-up`
 * is a setting that the runner loads before the tests. A `mixed` file has to be taken apart.
 */
export type Role = 'test' | 'helper' | 'data' | 'set-up' | 'setting' | 'mixed' | 'code';

export interface ChangeFile extends ChangedFile {
  /** What this change touches in the file. One file can be several: package.json, or Rust with its tests. */
  kinds: FileKind[];
  /** Its role on the base and in the commit, where it exists. A rename can change it. */
  before?: Role;
  after?: Role;
  /**
   * Set for code that a check runs or imports, and that may really be one of its scripts. The number says
   * how many steps from the check's command it was found.
   */
  scriptDepth?: number;
}

/** A change, as far as it can be known without running anything. */
export interface Change {
  base: string;
  commit: string;
  files: ChangeFile[];
  /** The person's checkout's, never the branch's. */
  settings: Settings;
  repository: Repository;
  /** A command of the checks of which tflo cannot tell what it runs. */
  unreadCommand?: string;
}
