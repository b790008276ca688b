// Keeps the remote's copy of a ticket up to date while its claim is held. Each push sends a bundle that is
// built from the ticket's journal, files and worktree.
import type { Entry } from '../../model/entry.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { maxBundleBytes, maxBundleFiles } from '../../model/ports/refs.ts';
import type { WorkInProgress } from '../../model/ports/store.ts';
import { isActive } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { diskFailure } from '../../support/files.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { digest } from '../../support/text.ts';
import { readJournal } from '../journal.ts';
import type { Lease, RefChanges } from './lease.ts';
import { makePortable, outgoingEntry, type NamedText } from './portable.ts';
import type { RemoteContext } from './remote-state.ts';
import { contentDigest, digestOf, isSharedFile, readFolder, type Files } from './shared-files.ts';
import { saveLastSync, type LastSync } from './this-clone.ts';
import { aboutFile, doneRef, headOf, openRef, type About } from './ticket-bundle.ts';

/** `found` describes what the remote had when the claim was taken. */
export function createPublisher(context: RemoteContext, lease: Lease, id: string, found: About | undefined) {
  const { project } = context;
  const pack = createPacker(context, lease, id);
  const serially = oneAtATime();
  let hasReported = false;
  let sent: Packed | undefined;

  function reportWithheldWork({ withheld, about }: Packed): void {
    // An answer may remove the reason, but that shows only after its effects have run.
    if (about.last.event === 'answer') return;
    if (withheld && !hasReported)
      notify(
        project.host,
        `The newest work on ticket ${id} stays on this machine for now. ${withheld.cause}`,
      );
    hasReported = withheld !== undefined;
  }

  async function publish(send: Lease['send'], refusal?: Failure): Promise<Result> {
    const packed = await pack(sent?.about ?? found, refusal);
    if (failed(packed)) return packed;
    if (!packed || packed.key === sent?.key) return send();
    const problem = await send(packed.changes);
    // The remote may reject a commit's content. The journal must still arrive, so it is resent without that.
    if (problem) return problem.kind === 'refused' && !refusal ? publish(send, problem) : problem;
    faultPoint('shared.published');
    reportWithheldWork(packed);
    sent = packed;
    await saveLastSync(project.layout, id, { ...packed.lastSync, commit: headOf(lease.heads, id) });
    return undefined;
  }

  const sendIfNew = (changes?: RefChanges) => (changes ? lease.send(changes) : lease.renewIfOlder());
  const enqueue = (work: () => Promise<Result>) => serially(work).catch(diskFailure);
  const remoteHas = (seq: number) => (sent?.about.last.seq ?? 0) >= seq;
  const sendUpTo = (seq: number) => enqueue(() => (remoteHas(seq) ? sendIfNew() : publish(sendIfNew)));
  let triedSeq = 0;
  return {
    /** Succeeds once the remote has the journal up to entry `seq` and the claim still holds. */
    sendUpTo,
    /**
     * The journal is normally sent before each effect. No effect follows a step that ends while others still
     * run, so a timer calls this.
     */
    async sendFinishedSteps(last: Entry | undefined): Promise<Result> {
      if (!last || last.seq === triedSeq || finishedStepIds(last) === finishedStepIds(sent?.about.last))
        return undefined;
      triedSeq = last.seq;
      return sendUpTo(last.seq);
    },
    sendChanges: () => enqueue(() => publish(sendIfNew)),
    sendAndRelease: () => enqueue(() => publish((changes) => lease.release(changes))),
  };
}

function finishedStepIds(entry: Entry | undefined): string {
  const steps = Object.entries(entry?.state.steps ?? {});
  return steps.flatMap(([step, { status }]) => (status === 'done' ? step : [])).join();
}

const entriesPerFile = 50;

interface Packed {
  changes: RefChanges;
  about: About;
  /** Changes whenever there is something new to send. */
  key: string;
  lastSync: LastSync;
  /** The reason why some of the work was left out. */
  withheld?: Failure;
}

function createPacker({ project, transfer }: RemoteContext, lease: Lease, id: string) {
  const checkedCommits = new Map<string, Result>();
  let portable = new Map<string, string>();
  let snapshot: WorkInProgress | undefined;

  /** Scanning for secrets is slow, so unchanged files reuse the previous result. */
  function makePortableCached(files: NamedText[]): string[] {
    const keyOf = ([name, text]: NamedText) => `${name}\0${text}`;
    const fresh = files.filter((file) => !portable.has(keyOf(file)));
    const made = makePortable(project, fresh);
    fresh.forEach((file, index) => portable.set(keyOf(file), made[index] ?? ''));
    portable = new Map(files.map((file) => [keyOf(file), portable.get(keyOf(file)) ?? '']));
    return files.map((file) => portable.get(keyOf(file)) ?? '');
  }

  async function checkCommits(state: State, commits: string[]): Promise<Result> {
    for (const commit of commits) {
      const verdict = checkedCommits.has(commit)
        ? checkedCommits.get(commit)
        : await transfer.checkSendable(state, lease.refs, commit);
      if (!verdict || verdict.kind === 'refused') checkedCommits.set(commit, verdict);
      if (verdict) return verdict;
    }
    return undefined;
  }

  /** Falls back to the work that was `sent` if the newest cannot be sent. */
  async function chooseWork(state: State, sent: WorkInProgress | undefined, refusal?: Failure) {
    const now = await transfer.snapshot(state, snapshot, sent);
    if (failed(now)) return { work: sent, withheld: now };
    snapshot = now;
    const withheld = now && (refusal ?? (await checkCommits(state, [now.commit])));
    return { work: withheld ? sent : now, withheld };
  }

  // `sent` describes what the remote has. After the remote's `refusal` of a push, no new commit is included.
  // The journal is read before the files and the worktree, so that nothing is older than what refers to it.
  return async (sent: About | undefined, refusal?: Failure): Promise<Result<Packed | undefined>> => {
    const journal = await readJournal(project.layout.journal(id));
    if (failed(journal)) return journal;
    const last = journal.entries.at(-1);
    if (!last) return undefined;
    const { state } = last;
    // Only the journal of a security review is sent, because its files describe the vulnerabilities.
    const isPrivate = journal.entries.some((entry) => entry.state.work.playbook.name === 'security');
    const localFiles = isPrivate
      ? []
      : filesThatFit(await readFolder(project.layout.ticket(id), isSharedFile));
    const sentWork = sent?.last.state.work.marker === state.work.marker ? sent.work : undefined;
    const chosen = isPrivate ? undefined : await chooseWork(state, sentWork, refusal);
    const work = chosen?.work;
    let withheld = chosen?.withheld;

    // A file that refers to commits is sent only if those commits can be sent too.
    const parents = work ? [work.commit] : [];
    const included: NamedText[] = [];
    for (const [name, text] of localFiles) {
      const commits = state.outcome ? [] : await transfer.commitsNamedIn(name, text);
      const problem = failed(commits)
        ? commits
        : commits.length > 0
          ? (refusal ?? (await checkCommits(state, commits)))
          : undefined;
      withheld ??= problem;
      if (problem || failed(commits)) continue;
      included.push([name, text]);
      parents.push(...commits);
    }

    const lines = journal.entries.map((entry) => JSON.stringify(outgoingEntry(entry, isPrivate)));
    const texts = makePortableCached([...included, ...lines.map((line): NamedText => ['line.json', line])]);
    const files = new Map(included.map(([name], index) => [name, texts[index] ?? '']));
    const entries = texts.slice(included.length).map((text) => JSON.parse(text) as Entry);
    const isPartial = withheld !== undefined || (isPrivate && state.work.kind === 'ticket');
    const about = { ...lease.self, last: entries.at(-1) ?? last, work, isPartial };
    const bundle = {
      message: `Ticket ${id}, line ${last.seq}`,
      files: filesOf(about, entries, files),
      parents,
    };
    const there = contentDigest(files, work);
    return {
      changes: new Map([
        [openRef(id), isActive(state) ? bundle : undefined],
        [doneRef(id), isActive(state) ? undefined : bundle],
      ]),
      key: digest(JSON.stringify([last.seq, last.at, there, isPartial])),
      // The digest leaves out unsent files, so that they are backed up before an import replaces them.
      lastSync: { there, here: digestOf(new Map(included)), work },
      about,
      withheld,
    };
  };
}

/** The files may fill half of a bundle. The other half is reserved for the journal. */
function filesThatFit(files: Files): NamedText[] {
  let bytes = 0;
  return [...files]
    .slice(0, maxBundleFiles / 2)
    .filter(([, text]) => (bytes += Buffer.byteLength(text)) <= maxBundleBytes / 2);
}

/** The journal is split, so that no file grows without limit and the older pieces never change. */
function filesOf(about: About, entries: readonly Entry[], artifacts: Files): Files {
  const files = new Map([[aboutFile, `${JSON.stringify(about)}\n`]]);
  for (let start = 0; start < entries.length; start += entriesPerFile) {
    const lines = entries.slice(start, start + entriesPerFile).map((entry) => `${JSON.stringify(entry)}\n`);
    files.set(`journal/${String(start + 1).padStart(6, '0')}.jsonl`, lines.join(''));
  }
  for (const [name, text] of artifacts) files.set(`files/${name}`, text);
  return files;
}
