// Reads a ticket from the remote. Its bundle is a single commit with no history, which holds the journal and
// the artifacts. Anyone who can push can write one, so it is validated before use.
import * as z from 'zod';
import { entrySchema, type Entry } from '../../model/entry.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { isBundlePath, type Refs } from '../../model/ports/refs.ts';
import { startCommitOf } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { parseJson } from '../../support/json.ts';
import { parseJournal } from '../journal.ts';
import type { Heads, RemoteState } from './remote-state.ts';
import { filesIn, isSharedFile, objectId, workInProgressSchema, type Files } from './shared-files.ts';
import { machineNameSchema } from './this-clone.ts';

export const summaryFile = 'about.json';
export const openRef = (id: string) => `open/${id}`;
export const doneRef = (id: string) => `done/${id}`;

/** about.json is a summary with all that is needed to choose a ticket without reading its journal. */
const summarySchema = z.object({
  owner: machineNameSchema,
  clone: z.string(),
  last: entrySchema,
  work: workInProgressSchema.optional(),
  /** True if work newer than `work` stayed on the sending machine. */
  isPartial: z.boolean(),
});

export type BundleSummary = z.infer<typeof summarySchema>;

export interface TicketBundle {
  commit: string;
  summary: BundleSummary;
  entries: Entry[];
  files: Files;
}

export function ticketRef(heads: Heads, id: string): string | undefined {
  return [openRef(id), doneRef(id)].find((ref) => heads.has(ref));
}

export function ticketCommit(heads: Heads, id: string): string | undefined {
  return heads.get(ticketRef(heads, id) ?? '');
}

/** Whether the journal has this entry. Messages are not compared, because they differ between machines. */
export function hasEntry(entries: readonly Entry[], { seq, at, event, state }: Entry): boolean {
  const entry = entries[seq - 1];
  return entry?.at === at && entry.event === event && entry.state.work.marker === state.work.marker;
}

/** Reads the summaries of those tickets that the remote has, in one fetch. */
export async function readSummaries(
  { repository, refs, heads }: Omit<RemoteState, 'holders'>,
  ids: readonly string[],
): Promise<Result<Map<string, Result<BundleSummary>>>> {
  const idsOnRemote = ids.filter((id) => ticketRef(heads, id));
  const commits = idsOnRemote.map((id) => ticketCommit(heads, id) ?? '');
  const texts =
    (await refs.fetch(commits)) ??
    (await repository.readFiles(commits.map((commit) => ({ commit, path: summaryFile }))));
  if (failed(texts)) return texts;
  return new Map(idsOnRemote.map((id, index) => [id, parseSummary(texts[index], heads, id)]));
}

function parseSummary(text: string | undefined, heads: Heads, id: string): Result<BundleSummary> {
  const summary = parseJson(text, summarySchema);
  const problem = summary
    ? findStateProblem(summary.last.state, id)
    : 'it is damaged, or was written by a newer tflo';
  return summary && problem === undefined ? summary : unusableRef(ticketRef(heads, id) ?? '', problem ?? '');
}

export async function readTicketBundle(
  { refs, heads }: Pick<RemoteState, 'refs' | 'heads'>,
  id: string,
): Promise<Result<TicketBundle | undefined>> {
  const [ref, commit] = [ticketRef(heads, id), ticketCommit(heads, id)];
  if (ref === undefined || commit === undefined) return undefined;
  const bundle = await fetchBundle(refs, ref, commit);
  if (failed(bundle)) return bundle;
  const summary = parseSummary(bundle.get(summaryFile), heads, id);
  if (failed(summary)) return summary;
  const journal = parseJournal(Buffer.from([...filesIn('journal', bundle).values()].join('')), ref);
  const last = failed(journal) || journal.torn ? undefined : journal.entries.at(-1);
  if (failed(journal) || !last || !hasEntry(journal.entries, summary.last) || last.seq !== summary.last.seq)
    return unusableRef(ref, 'its journal is damaged');
  const files = new Map([...filesIn('files', bundle)].filter(([name]) => isSharedFile(name)));
  const problem =
    journal.entries.map(({ state }) => findStateProblem(state, id)).find(Boolean) ??
    findPartsProblem(files, id);
  return problem === undefined
    ? { commit, summary: { ...summary, last }, entries: journal.entries, files }
    : unusableRef(ref, problem);
}

export async function fetchBundle(refs: Refs, ref: string, commit: string): Promise<Result<Files>> {
  const bundle = (await refs.fetch([commit])) ?? (await refs.read(commit));
  return failed(bundle) && bundle.kind === 'damaged' ? unusableRef(ref, bundle.cause) : bundle;
}

export function unusableRef(ref: string, problem: string): Failure {
  return failure(
    'damaged',
    `The remote's refs/tflo/${ref} is not used, as ${problem}.`,
    `Update tflo. Or delete that ref, with \`git push origin :refs/tflo/${ref}\`; the machine that has the work sends it again.`,
  );
}

/** Checks what the schema does not: the values that become paths, branch names and command arguments. */
function findStateProblem(
  { work, steps, pending, escalation, commit, facts, conflict }: State,
  id: string,
): string | undefined {
  if (work.id !== id || !['ticket', 'dispatch'].includes(work.kind))
    return 'its journal belongs to something else';
  if (work.scratch) return 'its journal names a scratch folder';
  if (work.kind === 'ticket' && [work.branch, work.rework?.branch].includes(work.base))
    return 'its branch is its base';
  // This machine may be allowed to push to branches that the bundle's author cannot.
  const isAllowed = (branch: string) =>
    work.kind === 'dispatch' ? branch === '' : branch.startsWith(`${id}-`);
  if (![work.branch, work.rework?.branch ?? work.branch].every(isAllowed))
    return "its branch is not the ticket's";
  const names = [
    ...work.playbook.steps.flatMap((step) => [step.id, step.produces, ...step.reads]),
    ...Object.keys(steps),
    ...pending.map((each) => each.id),
    ...[escalation?.toRead, ...(escalation?.artifacts ?? [])],
  ];
  const leavesFolder = (file = '') => /^([\\/]|\w:)|(^|[\\/])\.\.([\\/]|$)/.test(file);
  if (
    names.some((name) => name !== undefined && !isBundlePath(name)) ||
    [facts.document, facts.skill].some(leavesFolder)
  )
    return 'its journal names a file outside its folder';
  const commits = [
    work.baseCommit,
    startCommitOf(work),
    work.rework?.head,
    work.rework?.mergesBase?.from,
    commit,
    conflict?.merge,
    conflict?.unresolved,
  ];
  return z.array(objectId.optional()).safeParse(commits).success
    ? undefined
    : 'its journal has an invalid commit id';
}

/** tflo deletes a parallel step's branch once it is merged, so a bundle must not name any other branch. */
function findPartsProblem(files: Files, id: string): string | undefined {
  const partSchema = z.object({
    branch: z.string().startsWith(`tflo-part-${id}-`),
    holder: z.string().regex(/^\w{8,}$/),
  });
  const isValid = [...filesIn('steps/sides', files).values()].every((text) => parseJson(text, partSchema));
  return isValid ? undefined : 'it gives a parallel step a branch that tflo did not create';
}
