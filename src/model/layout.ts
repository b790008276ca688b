// The paths of the files that tflo keeps for a project. store/layout.ts computes them.

/** Where the files are really kept: inside git's common directory, out of reach of `git clean`. */
export interface DataFolder {
  /** Holds the subfolders, such as `tickets`. */
  data: string;
  /**
   * The folder that `memory.dir` links to. It holds the top-level files, and a link to each folder in `data`,
   * so neither `git clean` nor an `rm -rf` of its content reaches the data. If git tracks a file in
   * `memory.dir`, that has to stay a real folder, and this is `memory.dir` itself.
   */
  linkFolder: string;
  /** Holds a hard link to each file in `linkFolder`. It exists once tflo has written anything. */
  backup: string;
  /** Backups of this worktree's tflo.json and local tickets. */
  checkout: string;
  /** This worktree's git folder. */
  gitDir: string;
  commonDir: string;
  /** The top of this worktree. */
  root: string;
  /** The project's folder in this worktree. */
  folder: string;
  /** The entries of `memory.dir` that git tracks. They are used where they are. */
  tracked: readonly string[];
}

export interface Layout {
  /** The `memory.dir` setting as an absolute path. This is where the user sees the files. */
  dir: string;
  /** Undefined outside a git repository. */
  dataFolder: DataFolder | undefined;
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
  /** Holds a folder for each ticket, with the agents' conversations. They never leave this machine. */
  conversations: string;
}
