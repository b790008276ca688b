// What the rest of tflo knows about a service that holds tickets or pull requests. Each service fills in one
// `Provider` in its own folder, and integrations/providers.ts lists them.
import type { Result } from './failure.ts';
import type { Forge } from './ports/forge.ts';
import type { Environment, Processes } from './ports/processes.ts';
import type { Remote } from './ports/repository.ts';
import type { Tracker } from './ports/tracker.ts';
import type { Project } from './project.ts';
import type { Git } from './services.ts';
import type { Board, ExportedBoard } from './ticket.ts';

/** Every command loads every provider, so a provider imports its client library lazily. */
export interface Provider {
  /** The value of `tracker.kind` or `forge.kind` in tflo.json, and the start of `Board.source`. */
  kind: string;
  /** The service's name in messages. */
  name: string;
  credentials?: Credentials;
  /** The provider's tracker and forge apply these rules to all that they post. */
  text: TextRules;
  tracker?: TrackerProvider;
  forge?: ForgeProvider;
}

interface TextRules {
  maxCommentLength: number;
  /** Matches the start of a mention that would notify someone. */
  mention?: RegExp;
}

export interface Credentials {
  /** The variable that holds the address of the API, and the editor's `tflo.*` setting that overrides it. */
  apiUrl: { variable: string; editorSetting: string };
  /** What a login consists of, in the order in which Set Up asks. The editor stores the answers. */
  secrets: SecretQuestion[];
  /** Other variables that may hold a token. Like `secrets`, they are kept from agents and checks. */
  otherVariables?: string[];
  /** Global patterns for the secret scan, each with a description such as "an Acme token". */
  formats?: [description: string, pattern: RegExp][];
  /**
   * Set if the login is one token that can also come from other places than its variable. Set Up then asks
   * for the token only if this search fails.
   */
  findToken?: (project: Project, processes: Processes) => Promise<string | undefined>;
  /** An account that the editor can sign in to, instead of a pasted token. */
  editorAccount?: { id: string; scopes: string[]; isUsable: (env: Environment) => boolean };
}

export interface SecretQuestion {
  variable: string;
  /** One word, such as "key" or "token". */
  noun: string;
  /** The prompt in Markdown, and the page that gives the secret out. `env` holds the earlier answers. */
  ask: (env: Environment) => { prompt: string; page?: { title: string; address: string } };
  /** Says what is wrong with an answer, as far as its form shows. */
  validate?: (text: string) => string | undefined;
}

/** What a provider receives in order to open its tracker or forge. */
export interface ProviderContext {
  project: Project;
  git: () => Promise<Result<Git>>;
  /** The cached result of the provider's `findToken`. */
  token: () => Promise<string | undefined>;
}

/** One of the boards of an account. `board` is the value for `tracker.board`. */
export interface BoardChoice {
  id: string;
  board: string;
  name: string;
}

interface TrackerProvider {
  /** How Set Up lists this tracker. `icon` is a codicon. `init` shows `terminalLabel`, if there is one. */
  choice: { label: string; description: string; icon: string; terminalLabel?: string };
  /** Matches a ticket's id, without anchors or capturing groups. Ids must also match `ticketIdPattern`. */
  idPattern: RegExp;
  /** `board` is the part of `Board.source` after the kind. It is empty if the settings name no board. */
  open: (context: ProviderContext, board: string) => Promise<Result<Tracker>>;
  /** Whether `init` can offer this tracker without asking for a login. */
  isAvailable: (context: ProviderContext) => boolean | Promise<boolean>;

  /** What `tracker.board` means here, and what stands in for it. Absent if the setting is not used. */
  board?: {
    hint: string;
    variable?: { name: string; holds: string };
    defaultsToForgeRepo?: boolean;
  };
  /** Set if an account has several boards. Set-up then asks for the board and for its lists. */
  listBoards?: (env: Environment) => Promise<Result<BoardChoice[]>>;

  /** Set if the tickets are files in this folder of the project. */
  folder?: string;
  /** Set if labels stand for the lists, so that set-up must create them. */
  hasListLabels?: boolean;
  /** Set if a move to the done list closes the ticket. */
  closesWhenDone?: boolean;
  /** Set if the tickets are in the repository that GitHub Actions runs in, so their labels can start a run. */
  triggersActions?: boolean;

  /** Finds one of a ticket's aliases in a web address that `--pick` was given. */
  aliasInUrl?: (url: string) => string | undefined;
  /** The line that makes a pull request on `repo` close the ticket when it is merged. */
  closingLine?: (ticket: { board: string; id: string }, repo: string) => string;
  /** Replaces `doctor`'s usual line about a board that it could read. */
  describeBoard?: (board: Board) => string;
  /** Set if `tflo import` can read the service's exports. */
  exportFile?: { title: string; howToExport: string; read: (text: string) => Promise<Result<ExportedBoard>> };
}

interface ForgeProvider {
  /** The host name in the git remotes of this service. */
  host: (env: Environment) => string;
  /** Returns the remote's `owner/name`, if the remote is on this service. */
  findRepo: (remote: Remote | undefined, env: Environment) => string | undefined;
  /** Says how to use this forge for a remote on a host that no provider recognises. */
  adviseOnHost: (host: string) => string;
  open: (context: Omit<ProviderContext, 'git'>, remote: Remote) => Promise<Result<Forge>>;
}

export type WithTracker = Provider & { tracker: TrackerProvider };
export type WithForge = Provider & { forge: ForgeProvider };

/** Returns a provider's token, and looks for it only once. */
export type TokenFinder = (provider: Provider) => Promise<string | undefined>;

/** Ends the fix of every failure that a project without a forge would not have. */
export const noForgeAdvice =
  'Or set "forge": { "kind": "none" } in tflo.json, to get the pull request as a file.';
