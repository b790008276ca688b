// Makes a ticket's parcel from its folder and its worktree, as they are now.
import type { EffectContext } from '../../effects/context.ts';
import type { Entry } from '../../model/entry.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { maxParcelBytes, maxParcelFiles } from '../../model/ports/refs.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { isActive } from '../../model/work.ts';
import { digest } from '../../support/text.ts';
import { readJournal } from '../journal.ts';
import { contextFor } from './context.ts';
import { contentsOf, type Exchange } from './last-sync.ts';
import type { Cargo, Lease } from './lease.ts';
import { madePortable, outgoingEntry } from './portable.ts';
import { digestOf, readFolder, travels, type Files } from './shared-files.ts';
import { aboutFile, doneRef, openRef, type About, type WorkInProgress } from './ticket-bundle.ts';
import { checkSendable, commitsNamedIn, currentWork } from './work-in-progress.ts';

const linesInAFile = 50;

export interface Packed {
  cargo: Cargo;
  about: About;
  /** Differs whenever there is something new to send. */
  key: string;
  exchange: Exchange;
  /** Why some of the work is not in it. */
  withheld?: Failure;
}

/** `sent` is what the remote has. With `refusal`, no newer commit goes along. */
export type Pack = (sent: About | undefined, refusal?: Failure) => Promise<Result<Packed | undefined>>;

export function packer(project: Project, services: Services, lease: Lease, id: string): Pack {
  const verdicts = new Map<string, Result>();
  let portable = new Map<string, string>();
  let frozen: WorkInProgress | undefined;

  /** Only what is new is scanned. */
  function makePortable(files: [string, string][]): string[] {
    const keyOf = ([name, text]: [string, string]) => `${name}\0${text}`;
    const fresh = files.filter((file) => !portable.has(keyOf(file)));
    const made = madePortable(project, fresh);
    fresh.forEach((file, index) => portable.set(keyOf(file), made[index] ?? ''));
    portable = new Map(files.map((file) => [keyOf(file), portable.get(keyOf(file)) ?? '']));
    return files.map((file) => portable.get(keyOf(file)) ?? '');
  }

  async function check(context: EffectContext, commits: Result<string[]>): Promise<Result<string[]>> {
    for (const commit of failed(commits) ? [] : commits) {
      const verdict = verdicts.has(commit)
        ? verdicts.get(commit)
        : await checkSendable(context, lease.refs, commit);
      if (!verdict || verdict.kind === 'refused') verdicts.set(commit, verdict);
      if (verdict) return verdict;
    }
    return commits;
  }

  // Each is read after the one before, so the files are never older than the journal, nor the work than either.
  return async (sent, refusal) => {
    const journal = await readJournal(project.layout.journal(id));
    const last = failed(journal) ? undefined : journal.entries.at(-1);
    if (failed(journal) || !last) return failed(journal) ? journal : undefined;
    const { state } = last;
    const context = contextFor(project, services, state);
    const isPrivate = journal.entries.some((entry) => entry.state.work.playbook.name === 'security');
    const here = await readFolder(project.layout.ticket(id), travels);
    const earlier = sent?.last.state.work.marker === state.work.marker ? sent.work : undefined;
    const now = isPrivate ? undefined : await currentWork(context, frozen, earlier);
    if (!failed(now)) frozen = now;
    const checked = failed(now) ? now : now && (refusal ?? (await check(context, [now.commit])));
    const work = failed(checked) ? earlier : frozen;
    let withheld = failed(checked) ? checked : undefined;

    const parents = work ? [work.commit] : [];
    const going: [string, string][] = [];
    for (const [name, text] of isPrivate ? [] : withinBounds(here)) {
      const named = state.outcome ? [] : await commitsNamedIn(context, name, text);
      const commits = !failed(named) && named.length > 0 ? (refusal ?? (await check(context, named))) : named;
      if (failed(commits)) withheld ??= commits;
      else going.push([name, text]);
      if (!failed(commits)) parents.push(...commits);
    }

    const lines = journal.entries.map((entry): [string, string] => [
      'line.json',
      JSON.stringify(outgoingEntry(entry, isPrivate)),
    ]);
    const texts = makePortable([...going, ...lines]);
    const files = new Map(going.map(([name], index) => [name, texts[index] ?? '']));
    const entries = texts.slice(going.length).map((text) => JSON.parse(text) as Entry);
    const isPartial = withheld !== undefined || (isPrivate && state.work.kind === 'ticket');
    const about = { ...lease.self, last: entries.at(-1) ?? last, work, isPartial };
    const parcel = {
      message: `Ticket ${id}, line ${last.seq}`,
      files: filesOf(about, entries, files),
      parents,
    };
    const there = contentsOf(files, work);
    return {
      cargo: new Map([
        [openRef(id), isActive(state) ? parcel : undefined],
        [doneRef(id), isActive(state) ? undefined : parcel],
      ]),
      key: digest(JSON.stringify([last.seq, last.at, there, isPartial])),
      // Only what went, so that a file that stayed is copied aside before another machine's replace it.
      exchange: { there, here: digestOf(new Map(going)), work },
      about,
      withheld,
    };
  };
}

/** Half of a parcel is left for the journal. */
function withinBounds(files: Files): [string, string][] {
  let bytes = 0;
  return [...files]
    .slice(0, maxParcelFiles / 2)
    .filter(([, text]) => (bytes += Buffer.byteLength(text)) <= maxParcelBytes / 2);
}

/** The journal is in pieces, so that no file grows without end, and the older ones never change. */
function filesOf(about: About, entries: readonly Entry[], artifacts: Files): Files {
  const files = new Map([[aboutFile, `${JSON.stringify(about)}\n`]]);
  for (let start = 0; start < entries.length; start += linesInAFile) {
    const lines = entries.slice(start, start + linesInAFile).map((entry) => `${JSON.stringify(entry)}\n`);
    files.set(`journal/${String(start + 1).padStart(6, '0')}.jsonl`, lines.join(''));
  }
  for (const [name, text] of artifacts) files.set(`files/${name}`, text);
  return files;
}
