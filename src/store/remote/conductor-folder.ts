// The conductor's folder on the remote: one commit, with no history.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import { maxParcelBytes, maxParcelFiles, type Refs } from '../../model/ports/refs.ts';
import type { Project } from '../../model/project.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { redact } from '../../support/secrets.ts';
import { cloneId } from './claims.ts';
import { readNote, writeNote } from './clone-cache.ts';
import type { Cargo, Lease } from './lease.ts';
import { localFile, madePortable } from './portable.ts';
import { look, type Place } from './remote-state.ts';
import { copyAside } from './set-aside.ts';
import { below, digestOf, maxSentFileBytes, readFolder, type Files } from './shared-files.ts';
import { aboutFile, unusable } from './ticket-bundle.ts';
import { giveUp, trustedShare } from './with-lease.ts';

const ref = 'conductor';

/** The cache holds what not every reader of the repository may see, and any process may write it. */
const isCarried = ({ layout }: Project, name: string) =>
  !name.toLowerCase().startsWith(path.basename(layout.gitHubCache));

const readOwn = (project: Project) =>
  readFolder(project.layout.conductor, (name) => isCarried(project, name), Infinity);

/** `isOwn` says that this clone sent it, so that the folder here is the same or newer. */
async function readCopy(
  project: Project,
  refs: Refs,
  heads: ReadonlyMap<string, string>,
): Promise<Result<{ files: Files; isOwn: boolean } | undefined>> {
  const commit = heads.get(ref);
  if (commit === undefined) return undefined;
  const parcel = (await refs.fetch([commit])) ?? (await refs.read(commit));
  if (failed(parcel)) return parcel.kind === 'damaged' ? unusable(ref, parcel.cause) : parcel;
  const about = parseJson(parcel.get(aboutFile), z.object({ clone: z.string() }));
  if (!about) return unusable(ref, 'tflo did not write it');
  const files = [...below('files', parcel)]
    .filter(([name]) => isCarried(project, name))
    .map(([name, text]) => [name, localFile(project, name, text)] as const);
  return { files: new Map(files), isOwn: about.clone === (await cloneId(project.layout)) };
}

export async function newestConductorFile(
  project: Project,
  place: Place,
  name: string,
): Promise<Result<string | undefined>> {
  const seen = await look(place);
  const copy = failed(seen) ? seen : await readCopy(project, seen.refs, seen.heads);
  if (failed(copy)) return copy;
  const own = !copy || copy.isOwn ? await readIfExists(path.join(project.layout.conductor, name)) : undefined;
  return own ?? copy?.files.get(name);
}

/** Brings the folder up to the remote's copy, and gives the two ways to send it back. */
export async function receiveFolder(project: Project, lease: Lease) {
  const { layout } = project;
  const copy = await readCopy(project, lease.refs, lease.heads);
  if (failed(copy)) return copy;
  const own = await readOwn(project);
  let sent = copy && (await readNote(layout, ref, z.string()));
  if (copy && !copy.isOwn) {
    if (own.size > 0 && digestOf(own) !== sent)
      await copyAside(project, layout.conductor, "the conductor's files");
    for (const name of own.keys()) if (!copy.files.has(name)) await rm(path.join(layout.conductor, name));
  }
  for (const [name, text] of copy?.files ?? [])
    if (copy?.isOwn ? !own.has(name) : own.get(name) !== text)
      await writeAtomically(path.join(layout.conductor, name), redact(text));
  if (copy && !copy.isOwn) await writeNote(layout, ref, (sent = digestOf(await readOwn(project))));

  async function publish(send: (cargo?: Cargo) => Promise<Result>): Promise<Result> {
    const files = await readOwn(project);
    if (digestOf(files) === sent) return send();
    const cargo = cargoOf(project, lease, files);
    const problem = failed(cargo) ? cargo : await send(cargo);
    if (!problem) await writeNote(layout, ref, (sent = digestOf(files)));
    return problem;
  }
  const inTurn = oneAtATime();
  return {
    save: () => inTurn(() => publish((cargo) => (cargo ? lease.send(cargo) : lease.renewPast(trustedShare)))),
    lastly: () => inTurn(() => publish((cargo) => giveUp(lease, cargo))),
  };
}

function cargoOf(project: Project, { self }: Lease, own: Files): Result<Cargo> {
  const sizes = [...own.values()].map((text) => Buffer.byteLength(text));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  // To leave a file out would delete it on the next machine.
  if (
    own.size >= maxParcelFiles ||
    bytes > maxParcelBytes / 2 ||
    sizes.some((size) => size > maxSentFileBytes)
  )
    return failure(
      'refused',
      `${project.layout.conductor} is too large to share.`,
      'Move out what does not belong there.',
    );
  const texts = madePortable(project, [...own]);
  const files = new Map([...own.keys()].map((name, index) => [`files/${name}`, texts[index] ?? '']));
  return new Map([
    [ref, { message: "The conductor's files", files: files.set(aboutFile, `${JSON.stringify(self)}\n`) }],
  ]);
}
