// Shares the conductor's folder. On the remote it is a single commit with no history.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import { maxBundleBytes, maxBundleFiles } from '../../model/ports/refs.ts';
import type { FolderWork } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { redact } from '../../support/secrets.ts';
import { copyToArchive } from './import-ticket.ts';
import { takeLease, whileRenewing, type Lease, type RefChanges } from './lease.ts';
import { localFile, makePortable } from './portable.ts';
import { readRemote, type Clone } from './remote-state.ts';
import { digestOf, filesIn, maxSentFileBytes, readFolder, type Files } from './shared-files.ts';
import { cloneId, readCache, writeCache } from './this-clone.ts';
import { aboutFile, fetchBundle, unusableRef } from './ticket-bundle.ts';

const ref = 'conductor';
const pollMs = 1000;

/**
 * The forge's cache is not shared. It holds data that not every reader of the repository may see, and
 * processes write it without the claim.
 */
const isShared = ({ layout }: Project, name: string) =>
  !name.toLowerCase().startsWith(path.basename(layout.gitHubCache));

const readLocalFiles = (project: Project) =>
  readFolder(project.layout.conductor, (name) => isShared(project, name), Infinity);

/** `isOwn` means that this clone sent the copy, so the local folder is the same or newer. */
async function readRemoteCopy(
  project: Project,
  { refs, heads }: Pick<Lease, 'refs' | 'heads'>,
): Promise<Result<{ files: Files; isOwn: boolean } | undefined>> {
  const commit = heads.get(ref);
  if (commit === undefined) return undefined;
  const bundle = await fetchBundle(refs, ref, commit);
  if (failed(bundle)) return bundle;
  const about = parseJson(bundle.get(aboutFile), z.object({ clone: z.string() }));
  if (!about) return unusableRef(ref, 'tflo did not write it');
  const files = [...filesIn('files', bundle)]
    .filter(([name]) => isShared(project, name))
    .map(([name, text]) => [name, localFile(project, name, text)] as const);
  return { files: new Map(files), isOwn: about.clone === (await cloneId(project.layout)) };
}

export async function newestConductorFile(
  project: Project,
  clone: Clone,
  name: string,
): Promise<Result<string | undefined>> {
  const remote = await readRemote(clone);
  const copy = failed(remote) ? remote : await readRemoteCopy(project, remote);
  if (failed(copy)) return copy;
  const local =
    !copy || copy.isOwn ? await readIfExists(path.join(project.layout.conductor, name)) : undefined;
  return local ?? copy?.files.get(name);
}

/** Waits until `untilMs` for the claim, updates the folder from the remote, runs `work`, and sends the folder back. */
export async function withConductorFolder<T>(
  project: Project,
  services: Services,
  untilMs: number,
  work: FolderWork<T>,
): Promise<Result<T>> {
  const canWait = () => performance.now() < untilMs && !project.host.signal.aborted;
  let taken = await takeLease(services, ref);
  while (failed(taken) && taken.kind === 'busy' && canWait()) {
    await sleep(pollMs);
    taken = await takeLease(services, ref);
  }
  if (failed(taken)) return taken;
  const lease = taken;
  let release = () => lease.release();
  const result = await whileRenewing(lease, async () => {
    const folder = await receiveFolder(project, lease);
    if (failed(folder)) return folder;
    release = folder.saveAndRelease;
    return work(folder.save, () => lease.renewIfOlder());
  });
  const problem = lease.whyLost() ?? (await release());
  return failed(result) ? result : (problem ?? result);
}

/** Updates the local folder from the remote's copy, and returns the functions that send it back. */
async function receiveFolder(project: Project, lease: Lease) {
  const { layout } = project;
  const copy = await readRemoteCopy(project, lease);
  if (failed(copy)) return copy;
  const local = await readLocalFiles(project);
  let sentDigest = copy && (await readCache(layout, ref, z.string()));
  if (copy && !copy.isOwn) {
    if (local.size > 0 && digestOf(local) !== sentDigest)
      await copyToArchive(project, layout.conductor, "the conductor's files");
    for (const name of local.keys()) if (!copy.files.has(name)) await rm(path.join(layout.conductor, name));
  }
  for (const [name, text] of copy?.files ?? [])
    if (copy?.isOwn ? !local.has(name) : local.get(name) !== text)
      await writeAtomically(path.join(layout.conductor, name), redact(text));
  if (copy && !copy.isOwn)
    await writeCache(layout, ref, (sentDigest = digestOf(await readLocalFiles(project))));

  async function publish(send: (changes?: RefChanges) => Promise<Result>): Promise<Result> {
    const files = await readLocalFiles(project);
    if (digestOf(files) === sentDigest) return send();
    const changes = bundleFolder(project, lease, files);
    const problem = failed(changes) ? changes : await send(changes);
    if (!problem) await writeCache(layout, ref, (sentDigest = digestOf(files)));
    return problem;
  }
  const serially = oneAtATime();
  return {
    save: () => serially(() => publish((changes) => (changes ? lease.send(changes) : lease.renewIfOlder()))),
    saveAndRelease: () => serially(() => publish((changes) => lease.release(changes))),
  };
}

function bundleFolder(project: Project, { self }: Lease, local: Files): Result<RefChanges> {
  const sizes = [...local.values()].map((text) => Buffer.byteLength(text));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  // The folder is sent whole or not at all, because the next machine would delete a file that was left out.
  const isTooLarge = local.size >= maxBundleFiles || bytes > maxBundleBytes / 2;
  if (isTooLarge || sizes.some((size) => size > maxSentFileBytes)) {
    const cause = `${project.layout.conductor} is too large to share.`;
    return failure('refused', cause, 'Move out what does not belong there.');
  }
  const texts = makePortable(project, [...local]);
  const files = new Map([...local.keys()].map((name, index) => [`files/${name}`, texts[index] ?? '']));
  files.set(aboutFile, `${JSON.stringify(self)}\n`);
  return new Map([[ref, { message: "The conductor's files", files }]]);
}
