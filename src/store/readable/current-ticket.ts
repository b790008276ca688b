// current-ticket.md describes the latest active ticket, for people and for other tools. It is derived from
// the journals, and a checksum shows whether anyone else has edited it.
import { copyFile, rm } from 'node:fs/promises';
import type { Entry } from '../../model/entry.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Layout } from '../../model/layout.ts';
import { nextAction } from '../../model/next-action.ts';
import type { Project } from '../../model/project.ts';
import { maxAttempts } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { currentStep } from '../../model/steps.ts';
import { ifExists, megabyte, readBytes, writeAtomically } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { blocks, bullets, code, inline, section } from '../../support/markdown.ts';
import { decodeText } from '../../support/text-file.ts';
import { compareText, digest } from '../../support/text.ts';
import { activeJournals, lastEntryOf, type ReadEntries } from '../journal-index.ts';
import { readLast } from '../journal-tail.ts';
import { readJournal } from '../journal.ts';
import { prepareMemoryDir } from '../layout.ts';

const maxBytes = 16 * megabyte;
const checksumLine = /^checksum: "?(\w+)"?\n/m;

/** `id` is the ticket that the file names, and `isIntact` is false if anyone but tflo has changed the file. */
async function readCurrentTicket(layout: Layout) {
  const bytes = await readBytes(layout.currentTicket, maxBytes);
  if (!bytes) return undefined;
  const { text } = decodeText(bytes);
  return {
    id: /^id_short:\s*["']?([\w-]+)/m.exec(text)?.[1],
    isIntact: checksumLine.exec(text)?.[1] === digest(text.replace(checksumLine, '')),
  };
}

/**
 * Writes the file, or removes it if no ticket is active. If someone had edited it, their version is copied
 * first, and the copy's path is returned.
 */
async function writeCurrentTicket(layout: Layout, active: readonly Entry[]): Promise<string | undefined> {
  const onDisk = await readCurrentTicket(layout);
  const editedCopy =
    onDisk?.isIntact === false
      ? layout.currentTicket.replace(/\.md$/, `.edited-${Date.now()}.md`)
      : undefined;
  if (editedCopy) await copyFile(layout.currentTicket, editedCopy);
  const [latest, ...others] = active
    .filter(({ to }) => to !== 'idle')
    .sort((a, b) => compareText(b.at, a.at));
  const text = latest && (await render(latest.state, others));
  // An `rm -rf` of the folder can delete the temporary file. The next refresh writes it again.
  if (text) await ifExists(writeAtomically(layout.currentTicket, text, { durable: false }));
  else await rm(layout.currentTicket, { force: true });
  return editedCopy;
}

async function render(state: State, others: readonly Entry[]): Promise<string> {
  // Every command checks this file but few write it, so the YAML library is loaded only here.
  // yaml is CommonJS, so in the build a dynamic import of it has only a default export.
  const { stringify } = (await import('yaml')).default;
  const { work, phase, attempt } = state;
  const fields = {
    id_short: /^\d{1,15}$/.test(work.id) ? Number(work.id) : work.id,
    name: work.title,
    url: work.url ?? null,
    type: work.type,
    phase,
    branch: work.branch,
    retry_count: state.escalation?.reason === 'attempts' ? attempt : attempt - 1,
    previous_list: work.card?.lists.previous.name ?? null,
    claimed_from_branch: work.claimedFromBranch ?? null,
    worktree: state.worktree ?? null,
  };
  const line = ({ state: other }: Entry) =>
    `${other.work.id}: ${inline(other.work.title)} (${describeProgress(other)})`;
  const body = blocks(
    `# Ticket ${work.id}: ${inline(work.title)}`,
    `It is ${describeProgress(state)}. ${state.hold ? nextAction(state).advice : ''}`.trim(),
    section('Other active tickets', bullets(others.map(line))),
    'tflo rebuilds this file from the journal, so editing it changes nothing.',
  );
  const [frontMatter, rest] = [`---\n${stringify(fields, { lineWidth: 0 })}`, `---\n\n${body}\n`];
  return `${frontMatter}checksum: "${digest(frontMatter + rest)}"\n${rest}`;
}

function describeProgress(state: State): string {
  const step = currentStep(state);
  return `${state.phase}${step ? ` at the ${step} step` : ''}, attempt ${state.attempt} of ${maxAttempts}, on ${code(state.work.branch)}`;
}

/** The owner of a ticket passes its last entry as `ownEntry`, which saves reading it back. */
export async function refreshCurrentTicket({ layout, host }: Project, ownEntry?: Entry): Promise<void> {
  const read: ReadEntries = (file) =>
    ownEntry && file === layout.journal(ownEntry.state.work.id)
      ? Promise.resolve({ entries: [ownEntry] })
      : readLast(file);
  // `memory.dir` may have been deleted while a ticket runs.
  await prepareMemoryDir(layout);
  // The journals are read inside the lock, so the last process to write has the newest entries.
  async function rewrite() {
    const { readable, damaged } = await activeJournals(layout, read);
    // The file may be the only readable trace of a ticket whose journal is damaged.
    if (readable.length === 0 && damaged.length > 0) return undefined;
    return writeCurrentTicket(layout, readable.map(lastEntryOf));
  }
  const editedCopy = await withLock(layout.lock('current-ticket'), rewrite, { timeoutMs: 5000 });
  if (failed(editedCopy)) notify(host, `current-ticket.md is out of date. ${editedCopy.cause}`);
  else if (editedCopy)
    notify(
      host,
      `current-ticket.md was edited or damaged, so it is rebuilt from the journal. Yours is kept as ${editedCopy}.`,
    );
}

/** Brings the file up to date before a command. It fails if the file names a ticket that has no journal. */
export async function checkCurrentTicket(project: Project, active: readonly Entry[]): Promise<Result> {
  const { layout } = project;
  const onDisk = await readCurrentTicket(layout);
  const activeIds = active.filter(({ to }) => to !== 'idle').map(({ state }) => state.work.id);
  if (onDisk ? onDisk.isIntact && activeIds.includes(onDisk.id ?? '') : activeIds.length === 0)
    return undefined;

  if (onDisk && activeIds.length === 0) {
    const journal = onDisk.id === undefined ? undefined : await readJournal(layout.journal(onDisk.id));
    if (failed(journal)) return journal;
    if (!journal?.entries.length) {
      const problem =
        onDisk.id === undefined
          ? 'cannot be read, and no ticket has an open journal'
          : `names ticket ${onDisk.id}, which has no journal`;
      return failure(
        'damaged',
        `${layout.currentTicket} ${problem}. Nothing was changed.`,
        'Restore the journal from a backup. Or, if that work is over, move the ticket to where it belongs on the board and delete current-ticket.md.',
      );
    }
  }
  await refreshCurrentTicket(project);
  return undefined;
}
