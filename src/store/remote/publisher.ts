// Keeps the remote's copy of a ticket up to date while its claim is held. Each push sends a bundle (one commit)
// built from the ticket's journal, files and "work": the worktree's code, saved as a commit.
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
import { digestFilesAndCode, digestFiles, isSharedFile, readFolder, type Files } from './shared-files.ts';
import { saveLastSync, type LastSync } from './this-clone.ts';
import { summaryFile, doneRef, ticketCommit, openRef, type BundleSummary } from './ticket-bundle.ts';

/** `initialSummary` describes what the remote had when the claim was taken. */
export function createPublisher(
  context: RemoteContext,
  lease: Lease,
  id: string,
  initialSummary: BundleSummary | undefined,
) {
  const { project } = context;
  const preparePush = createPushPreparer(context, lease, id);
  const serially = oneAtATime();
  let hasReportedWithheld = false;
  let sent: PreparedPush | undefined;

  function reportWithheldWork({ withheld, summary }: PreparedPush): void {
    // A person's answer may remove the reason for withholding, but that shows only after its effects have run.
    if (summary.last.event === 'answer') return;
    if (withheld && !hasReportedWithheld)
      notify(
        project.host,
        `The newest work on ticket ${id} stays on this machine for now. ${withheld.cause}`,
      );
    hasReportedWithheld = withheld !== undefined;
  }

  async function publish(send: Lease['send'], refusal?: Failure): Promise<Result> {
    const prepared = await preparePush(sent?.summary ?? initialSummary, refusal);
    if (failed(prepared)) return prepared;
    if (!prepared || prepared.contentKey === sent?.contentKey) return send();
    const problem = await send(prepared.changes);
    // The remote may reject a commit's content. The journal must still arrive, so it is resent without that.
    if (problem) return problem.kind === 'refused' && !refusal ? publish(send, problem) : problem;
    faultPoint('shared.published');
    reportWithheldWork(prepared);
    sent = prepared;
    await saveLastSync(project.layout, id, { ...prepared.lastSync, commit: ticketCommit(lease.heads, id) });
    return undefined;
  }

  const sendIfNew = (changes?: RefChanges) => (changes ? lease.send(changes) : lease.renewIfOlder());
  const enqueue = (work: () => Promise<Result>) => serially(work).catch(diskFailure);
  const remoteHas = (seq: number) => (sent?.summary.last.seq ?? 0) >= seq;
  const sendUpTo = (seq: number) => enqueue(() => (remoteHas(seq) ? sendIfNew() : publish(sendIfNew)));
  let lastTriedSeq = 0;
  return {
    /** Succeeds once the remote has the journal up to entry `seq` and the claim still holds. */
    sendUpTo,
    /**
     * The journal is normally sent before each effect. No effect follows a step that ends while others still
     * run, so a timer calls this.
     */
    async sendFinishedSteps(last: Entry | undefined): Promise<Result> {
      if (!last || last.seq === lastTriedSeq || finishedStepIds(last) === finishedStepIds(sent?.summary.last))
        return undefined;
      lastTriedSeq = last.seq;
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

interface PreparedPush {
  changes: RefChanges;
  summary: BundleSummary;
  /** Changes whenever there is something new to send. */
  contentKey: string;
  lastSync: LastSync;
  /** The reason why some of the work was left out. */
  withheld?: Failure;
}

function createPushPreparer({ project, transfer }: RemoteContext, lease: Lease, id: string) {
  const checkedCommits = new Map<string, Result>();
  let portableTexts = new Map<string, string>();
  let snapshot: WorkInProgress | undefined;

  /** Scanning for secrets is slow, so unchanged files reuse the previous result. */
  function makePortableCached(files: NamedText[]): string[] {
    const keyOf = ([name, text]: NamedText) => `${name}\0${text}`;
    const uncached = files.filter((file) => !portableTexts.has(keyOf(file)));
    const newTexts = makePortable(project, uncached);
    uncached.forEach((file, index) => portableTexts.set(keyOf(file), newTexts[index] ?? ''));
    portableTexts = new Map(files.map((file) => [keyOf(file), portableTexts.get(keyOf(file)) ?? '']));
    return files.map((file) => portableTexts.get(keyOf(file)) ?? '');
  }

  async function checkCommits(state: State, commits: string[]): Promise<Result> {
    for (const commit of commits) {
      const sendProblem = checkedCommits.has(commit)
        ? checkedCommits.get(commit)
        : await transfer.checkSendable(state, lease.refs, commit);
      if (!sendProblem || sendProblem.kind === 'refused') checkedCommits.set(commit, sendProblem);
      if (sendProblem) return sendProblem;
    }
    return undefined;
  }

  /** Falls back to the work that was `sent` if the newest cannot be sent. */
  async function chooseWork(state: State, sent: WorkInProgress | undefined, refusal?: Failure) {
    const current = await transfer.snapshot(state, snapshot, sent);
    if (failed(current)) return { work: sent, withheld: current };
    snapshot = current;
    const withheld = current && (refusal ?? (await checkCommits(state, [current.commit])));
    return { work: withheld ? sent : current, withheld };
  }

  // `sent` describes what the remote has. After the remote's `refusal` of a push, no new commit is included.
  // The journal is read before the files and the worktree, so that nothing is older than what refers to it.
  return async (
    sent: BundleSummary | undefined,
    refusal?: Failure,
  ): Promise<Result<PreparedPush | undefined>> => {
    const journal = await readJournal(project.layout.journal(id));
    if (failed(journal)) return journal;
    const last = journal.entries.at(-1);
    if (!last) return undefined;
    const { state } = last;
    // Only the journal of a security review is sent, because its files describe the vulnerabilities.
    const isSecurityReview = journal.entries.some((entry) => entry.state.work.playbook.name === 'security');
    const localFiles = isSecurityReview
      ? []
      : filesThatFit(await readFolder(project.layout.ticket(id), isSharedFile));
    const sentWork = sent?.last.state.work.marker === state.work.marker ? sent.work : undefined;
    const chosen = isSecurityReview ? undefined : await chooseWork(state, sentWork, refusal);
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

    const lines = journal.entries.map((entry) => JSON.stringify(outgoingEntry(entry, isSecurityReview)));
    const texts = makePortableCached([...included, ...lines.map((line): NamedText => ['line.json', line])]);
    const files = new Map(included.map(([name], index) => [name, texts[index] ?? '']));
    const entries = texts.slice(included.length).map((text) => JSON.parse(text) as Entry);
    const isPartial = withheld !== undefined || (isSecurityReview && state.work.kind === 'ticket');
    const summary = { ...lease.self, last: entries.at(-1) ?? last, work, isPartial };
    const bundle = {
      message: `Ticket ${id}, line ${last.seq}`,
      files: bundleFiles(summary, entries, files),
      parents,
    };
    const remoteDigest = digestFilesAndCode(files, work);
    return {
      changes: new Map([
        [openRef(id), isActive(state) ? bundle : undefined],
        [doneRef(id), isActive(state) ? undefined : bundle],
      ]),
      contentKey: digest(JSON.stringify([last.seq, last.at, remoteDigest, isPartial])),
      // The digest leaves out unsent files, so that they are backed up before an import replaces them.
      lastSync: { there: remoteDigest, here: digestFiles(new Map(included)), work },
      summary,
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
function bundleFiles(summary: BundleSummary, entries: readonly Entry[], artifacts: Files): Files {
  const files = new Map([[summaryFile, `${JSON.stringify(summary)}\n`]]);
  for (let start = 0; start < entries.length; start += entriesPerFile) {
    const lines = entries.slice(start, start + entriesPerFile).map((entry) => `${JSON.stringify(entry)}\n`);
    files.set(`journal/${String(start + 1).padStart(6, '0')}.jsonl`, lines.join(''));
  }
  for (const [name, text] of artifacts) files.set(`files/${name}`, text);
  return files;
}
