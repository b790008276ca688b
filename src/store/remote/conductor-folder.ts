// Shares the conductor's folder, which holds its ledger and channels, with other machines. On the remote it is
// a single commit with no history.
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
import { toLocalFile, makePortable } from './portable.ts';
import { readRemote, type Clone } from './remote-state.ts';
import { digestFiles, filesIn, maxSentFileBytes, readFolder, type Files } from './shared-files.ts';
import { cloneId, readCache, writeCache } from './this-clone.ts';
import { summaryFile, fetchBundle, unusableRef } from './ticket-bundle.ts';

const conductorRef = 'conductor';
const pollMs = 1000;

/**
 * The forge's cache is not shared. It holds data that not every reader of the repository may see, and
 * processes write it without the claim.
 */
const isShared = ({ layout }: Project, name: string) =>
  !name.toLowerCase().startsWith(path.basename(layout.gitHubCache));

const readLocalFiles = (project: Project) =>
  readFolder(project.layout.conductor, (name) => isShared(project, name), Infinity);

/** `wasSentFromHere` means that this clone sent the copy, so the local folder is the same or newer. */
async function readRemoteCopy(
  project: Project,
  { refs, heads }: Pick<Lease, 'refs' | 'heads'>,
): Promise<Result<{ files: Files; wasSentFromHere: boolean } | undefined>> {
  const commit = heads.get(conductorRef);
  if (commit === undefined) return undefined;
  const bundle = await fetchBundle(refs, conductorRef, commit);
  if (failed(bundle)) return bundle;
  const sender = parseJson(bundle.get(summaryFile), z.object({ clone: z.string() }));
  if (!sender) return unusableRef(conductorRef, 'tflo did not write it');
  const files = [...filesIn('files', bundle)]
    .filter(([name]) => isShared(project, name))
    .map(([name, text]) => [name, toLocalFile(project, name, text)] as const);
  return { files: new Map(files), wasSentFromHere: sender.clone === (await cloneId(project.layout)) };
}

export async function newestConductorFile(
  project: Project,
  clone: Clone,
  name: string,
): Promise<Result<string | undefined>> {
  const remote = await readRemote(clone);
  const remoteCopy = failed(remote) ? remote : await readRemoteCopy(project, remote);
  if (failed(remoteCopy)) return remoteCopy;
  const local =
    !remoteCopy || remoteCopy.wasSentFromHere
      ? await readIfExists(path.join(project.layout.conductor, name))
      : undefined;
  return local ?? remoteCopy?.files.get(name);
}

/** Waits until `untilMs` for the claim, updates the folder from the remote, runs `work`, and sends the folder back. */
export async function withConductorFolder<T>(
  project: Project,
  services: Services,
  untilMs: number,
  work: FolderWork<T>,
): Promise<Result<T>> {
  const canWait = () => performance.now() < untilMs && !project.host.signal.aborted;
  let leaseOrFailure = await takeLease(services, conductorRef);
  while (failed(leaseOrFailure) && leaseOrFailure.kind === 'busy' && canWait()) {
    await sleep(pollMs);
    leaseOrFailure = await takeLease(services, conductorRef);
  }
  if (failed(leaseOrFailure)) return leaseOrFailure;
  const lease = leaseOrFailure;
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
  const remoteCopy = await readRemoteCopy(project, lease);
  if (failed(remoteCopy)) return remoteCopy;
  const local = await readLocalFiles(project);
  let sentDigest = remoteCopy && (await readCache(layout, conductorRef, z.string()));
  if (remoteCopy && !remoteCopy.wasSentFromHere) {
    if (local.size > 0 && digestFiles(local) !== sentDigest)
      await copyToArchive(project, layout.conductor, "the conductor's files");
    for (const name of local.keys())
      if (!remoteCopy.files.has(name)) await rm(path.join(layout.conductor, name));
  }
  for (const [name, text] of remoteCopy?.files ?? [])
    if (remoteCopy?.wasSentFromHere ? !local.has(name) : local.get(name) !== text)
      await writeAtomically(path.join(layout.conductor, name), redact(text));
  if (remoteCopy && !remoteCopy.wasSentFromHere)
    await writeCache(layout, conductorRef, (sentDigest = digestFiles(await readLocalFiles(project))));

  async function publish(send: (changes?: RefChanges) => Promise<Result>): Promise<Result> {
    const files = await readLocalFiles(project);
    if (digestFiles(files) === sentDigest) return send();
    const changes = bundleFolder(project, lease, files);
    const problem = failed(changes) ? changes : await send(changes);
    if (!problem) await writeCache(layout, conductorRef, (sentDigest = digestFiles(files)));
    return problem;
  }
  const serially = oneAtATime();
  return {
    save: () => serially(() => publish((changes) => (changes ? lease.send(changes) : lease.renewIfOlder()))),
    saveAndRelease: () => serially(() => publish((changes) => lease.release(changes))),
  };
}

function bundleFolder(project: Project, { self: cloneIdentity }: Lease, local: Files): Result<RefChanges> {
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
  files.set(summaryFile, `${JSON.stringify(cloneIdentity)}\n`);
  return new Map([[conductorRef, { message: "The conductor's files", files }]]);
}
