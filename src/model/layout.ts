// The paths of a project's own files. docs/files.md describes what each holds.

/** The folders inside git's common directory in which the files really are. */
export interface DataFolder {
  /** The folders of `memory.dir`, such as `tickets`. */
  data: string;
  /**
   * The files at the top of `memory.dir`, and a link to each folder in `data`. `memory.dir` is a link to it.
   * So `git clean` removes only that link, and `rm -rf` of what is inside cannot reach the folders.
   * Where `memory.dir` must stay a real folder, because git tracks a file in it, this is `memory.dir` itself.
   */
  view: string;
  /** A hard link to each file in `view`. It exists from the first write on. */
  backup: string;
  /** Backups of this worktree's tflo.json and local tickets. */
  checkout: string;
  /** This worktree's git folder. */
  gitDir: string;
  commonDir: string;
  /** The top of this worktree. */
  root: string;
  /** The project's folder in it. */
  folder: string;
  /** The entries of `memory.dir` that git tracks, which are used where they are. */
  tracked: readonly string[];
}

export interface Layout {
  /** The `memory.dir` setting as an absolute path. People see the files there. */
  dir: string;
  /** Undefined outside a git repository. */
  store: DataFolder | undefined;
  /** Identifies this clone's journals. It is the main worktree's `memory.dir`, so all worktrees agree on it. */
  identity: string;
  tickets: string;
  ticket: (id: string) => string;
  journal: (id: string) => string;
  index: string;
  learnings: string;
  runs: string;
  proofs: string;
  gateCache: string;
  conductor: string;
  gitHubCache: string;
  lastPass: string;
  channels: string;
  doctor: string;
  merges: string;
  handoffs: string;
  archive: string;
  currentTicket: string;
  verifyLog: string;
  boardSnapshot: string;
  daily: (day: string) => string;
  boardData: string;
  active: string;
  recent: string;
  requests: (id: string) => string;
  lock: (name: string) => string;
  ticketLock: (id: string) => string;
  shared: (name: string) => string;
  processes: string;
}
