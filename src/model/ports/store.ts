// Journals and locks are always files in this clone. The store decides who else sees them: store/local keeps
// them on this machine, and store/remote (the `shared` setting) also copies them through the git remote.
import type { Entry } from '../entry.ts';
import type { Request } from '../event.ts';
import type { Result } from '../failure.ts';
import type { Services } from '../services.ts';
import type { State } from '../state.ts';
import type { TicketView } from '../views.ts';
import type { Refs } from './refs.ts';

type OpenServices = () => Promise<Result<Services>>;

export interface Store {
  /** The tag on the processes that this clone starts for a run. tflo finds and stops them by it. */
  processTag: (claimId: string) => string;
  /** Takes a ticket from all other machines, or fails as `busy`. The caller must hold the ticket's lock. */
  claimTicket(services: Services, id: string): Promise<Result<TicketClaim>>;
  /** Updates or removes the tickets that are active here but that another machine has continued. */
  catchUp(openServices: OpenServices): Promise<Result>;
  /** The newest journal that any machine has for the ticket, or else `local`. */
  newestJournal(openServices: OpenServices, id: string, local: Result<Entry[]>): Promise<Result<Entry[]>>;
  /** Corrects the view if another machine held the ticket at the last check. It makes no request. */
  applyKnownClaims(view: TicketView): Promise<TicketView>;
  /** A caller that only reads gives no `services`, and then no file in the project changes. */
  readOtherMachines(services?: Services): Promise<Result<OtherMachines>>;
  /** In this reader's results, `isOwned` says only whether another machine holds the ticket. */
  journalReader(services: Services): Promise<Result<JournalReader>>;
  /** Runs `work` while no other machine holds `name`. The caller must hold the local lock of that name. */
  withClaim<T>(
    services: Services,
    name: string,
    work: (claim: NamedClaim) => Promise<Result<T>>,
  ): Promise<Result<T>>;
  /** Runs `work` on the newest copy of the conductor's folder. `untilMs` is a `performance.now()` deadline. */
  withConductorFolder<T>(services: Services, untilMs: number, work: FolderWork<T>): Promise<Result<T>>;
  /** The newest copy of one file in the conductor's folder. It takes no claim and changes no file. */
  readConductorFile(services: Services, name: string): Promise<Result<string | undefined>>;
  /** Tests the store for `tflo doctor` and returns a summary, or undefined if there is nothing to test. */
  check(services: Services): Promise<Result<string | undefined>>;
}

/** This machine's claim on one ticket. The methods are listed in the order in which they are called. */
export interface TicketClaim {
  /** Use these while the claim is held. They refuse to push, or to call the tracker, once it is lost. */
  services: Services;
  /** Aborts when another machine takes the claim over. */
  lost: AbortSignal;
  /** The newest state on any machine, so that a caller can refuse before the import. The local store has none. */
  newestState(): Promise<Result<State | undefined>>;
  /** Replaces this clone's journal, files and worktree if another machine's are newer. */
  importNewest(): Promise<Result>;
  /** Starts to follow the owner's journal. Returns a request to record if work is missing on this machine. */
  follow(lastEntry: () => Entry | undefined): Promise<Request | undefined>;
  /** Succeeds once all machines can see the last entry. No effect may start before that. */
  publish(signal: AbortSignal): Promise<Result>;
  /** Publishes the rest and gives the claim up. It fails only if the claim was lost. */
  release(): Promise<Result>;
  /** Use this after an exception. The claim is left to expire, because the journal may end in half a line. */
  abandon(): Promise<void>;
}

/** What the other machines knew at one moment. */
export interface OtherMachines {
  /** Of the given tickets, those that another machine holds or has newer entries for. */
  tickets(ids: readonly string[]): Promise<Result<Map<string, RemoteTicket>>>;
  /** The active tickets that no machine or process holds, oldest first. */
  unclaimedTickets(): Promise<Result<{ state: State; wasClaimedHere: boolean }[]>>;
}

export interface RemoteTicket {
  /** The name of the machine that holds the ticket. */
  holder?: string;
  /** Set only if it is newer than this clone's journal. */
  state?: Result<State>;
  /** With `state`: a commit of the ticket's files as that machine last sent them. */
  work?: string;
}

export type JournalReader = (id: string) => Promise<Result<{ entries: Entry[]; isOwned: boolean }>>;

/** A claim on a name that is not a ticket, such as `merge`. */
export interface NamedClaim {
  /** Aborts when the claim is lost. */
  signal: AbortSignal;
  /** Renews the claim now, and fails if it is lost. */
  confirm(): Promise<Result>;
}

/** `save` publishes the folder before the work ends. `confirm` fails if another machine may have taken it over. */
export type FolderWork<T> = (
  save: () => Promise<Result>,
  confirm: () => Promise<Result>,
) => Promise<Result<T>>;

/** A worktree's contents as git objects. `commit` holds the uncommitted files on top of `head`. */
export interface WorkInProgress {
  head: string;
  tree: string;
  commit: string;
}

/** What the remote store needs in order to move a ticket's code between machines. */
export interface WorkTransfer {
  /** Returns `previous` if nothing has changed, and undefined if the ticket has no code to send. */
  snapshot(
    state: State,
    previous?: WorkInProgress,
    sent?: WorkInProgress,
  ): Promise<Result<WorkInProgress | undefined>>;
  /** The commits that an artifact refers to, and that must be sent with it. */
  commitsNamedIn(name: string, text: string): Promise<Result<string[]>>;
  /** Fails with the reason why the commit must stay on this machine. */
  checkSendable(state: State, refs: Refs, commit: string): Promise<Result>;
  /** Builds the worktree of an imported ticket and returns its folder, or undefined if it needs none. */
  restoreWorktree(state: State, work: WorkInProgress | undefined): Promise<Result<string | undefined>>;
  /** Frees the ticket's worktrees and branch. Work that differs from `sent` is first saved on a new branch. */
  releaseWorktrees(state: State, sent: WorkInProgress | undefined): Promise<Result>;
  /** The request that lets the ticket continue although a file or a commit stayed on another machine. */
  requestForMissingWork(state: State): Promise<Request | undefined>;
}
