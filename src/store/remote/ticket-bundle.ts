// A ticket on the remote: one commit, with no history, that holds its journal and its artifacts.
// Anyone who can push can write one, so it is checked before anything is done with it.
import * as z from 'zod';
import { entrySchema, type Entry } from '../../model/entry.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { Refs } from '../../model/ports/refs.ts';
import { parseJson } from '../../support/json.ts';
import { parseJournal } from '../journal.ts';
import { ownerName } from './claims.ts';
import { below, travels, type Files } from './shared-files.ts';
import { objectId, problemWith, problemWithParts } from './validate-bundle.ts';

export const aboutFile = 'about.json';
export const openRef = (id: string) => `open/${id}`;
export const doneRef = (id: string) => `done/${id}`;

export const workSchema = z.object({ head: objectId, tree: objectId, commit: objectId });
export type WorkInProgress = z.infer<typeof workSchema>;

/** All that choosing a ticket needs, so that no journal is read for that. */
const aboutSchema = z.object({
  owner: ownerName,
  clone: z.string(),
  last: entrySchema,
  work: workSchema.optional(),
  /** Newer work than `work` stayed on its machine. */
  isPartial: z.boolean(),
});

export type About = z.infer<typeof aboutSchema>;

export interface Travelled {
  commit: string;
  about: About;
  entries: Entry[];
  files: Files;
}

type Heads = ReadonlyMap<string, string>;

export function refOf(heads: Heads, id: string): string | undefined {
  return [openRef(id), doneRef(id)].find((ref) => heads.has(ref));
}

export function headOf(heads: Heads, id: string): string | undefined {
  return heads.get(refOf(heads, id) ?? '');
}

/** Whether the journal has this very line. Its text differs from machine to machine, and is not compared. */
export function hasLine(entries: readonly Entry[], { seq, at, event, state }: Entry): boolean {
  const line = entries[seq - 1];
  return line?.at === at && line.event === event && line.state.work.marker === state.work.marker;
}

/** For those of the tickets that the remote has, with one fetch. */
export async function readAbouts(
  repository: Repository,
  refs: Refs,
  heads: Heads,
  ids: readonly string[],
): Promise<Result<Map<string, Result<About>>>> {
  const known = ids.filter((id) => refOf(heads, id));
  const commits = known.map((id) => headOf(heads, id) ?? '');
  const texts =
    (await refs.fetch(commits)) ??
    (await repository.readFiles(commits.map((commit) => ({ commit, path: aboutFile }))));
  if (failed(texts)) return texts;
  return new Map(known.map((id, index) => [id, aboutIn(texts[index], heads, id)]));
}

function aboutIn(text: string | undefined, heads: Heads, id: string): Result<About> {
  const about = parseJson(text, aboutSchema);
  const problem = about ? problemWith(about.last.state, id) : 'it is damaged, or was written by a newer tflo';
  return about && problem === undefined ? about : unusable(refOf(heads, id) ?? '', problem ?? '');
}

export async function readTravelled(
  refs: Refs,
  heads: Heads,
  id: string,
): Promise<Result<Travelled | undefined>> {
  const [ref, commit] = [refOf(heads, id), headOf(heads, id)];
  if (ref === undefined || commit === undefined) return undefined;
  const parcel = (await refs.fetch([commit])) ?? (await refs.read(commit));
  if (failed(parcel)) return parcel.kind === 'damaged' ? unusable(ref, parcel.cause) : parcel;
  const about = aboutIn(parcel.get(aboutFile), heads, id);
  if (failed(about)) return about;
  const journal = parseJournal(Buffer.from([...below('journal', parcel).values()].join('')), ref);
  const last = failed(journal) || journal.torn ? undefined : journal.entries.at(-1);
  if (failed(journal) || !last || !hasLine([...journal.entries], about.last) || last.seq !== about.last.seq)
    return unusable(ref, 'its journal is damaged');
  const files = new Map([...below('files', parcel)].filter(([name]) => travels(name)));
  const problem =
    journal.entries.map(({ state }) => problemWith(state, id)).find(Boolean) ?? problemWithParts(files, id);
  return problem === undefined
    ? { commit, about: { ...about, last }, entries: journal.entries, files }
    : unusable(ref, problem);
}

export function unusable(ref: string, problem: string): Failure {
  return failure(
    'damaged',
    `The remote's refs/tflo/${ref} is not used, as ${problem}.`,
    `Update tflo. Or delete that ref, with \`git push origin :refs/tflo/${ref}\`; the machine that has the work sends it again.`,
  );
}
