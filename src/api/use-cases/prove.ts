// `tflo prove`: runs the gate on any commit, whoever wrote it, without a ticket or a journal.
import path from 'node:path';
import { gateEnvironmentFor } from '../../effects/gate/environment.ts';
import { guardGateEnvironment } from '../../effects/git-config-guard.ts';
import { parseExceptions } from '../../gate/exceptions.ts';
import { runRules, withoutReview } from '../../gate/gate.ts';
import { refuseUnacceptedChanges, unacceptedChangesFix } from '../../isolation/git-config-guard.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import type { Proof } from '../../model/proof.ts';
import type { Services } from '../../model/services.ts';
import { isDocumentType, type TicketType } from '../../model/ticket.ts';
import { namedCommit } from '../../runtime/named-commit.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { prepareMemoryDir } from '../../store/layout.ts';
import { diskFailure, removeAll, removeOldest } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { digest, oneLine, shortId } from '../../support/text.ts';
import { reviewWithoutTicket } from './review-without-ticket.ts';

export interface ProveOptions {
  /** The default is the checkout's HEAD. */
  ref?: string;
  base?: string;
  type?: TicketType;
  review: boolean;
  /** Each is `RULE[:FILE]=REASON`. */
  except?: readonly string[];
}

/** `folder` holds proof.json and the logs. */
export type Proven = Proof & { folder: string };

const maxProofsKept = 20;

export function prove(project: Project, options: ProveOptions): Promise<Result<Proven>> {
  return proveOrThrow(project, options).catch(diskFailure);
}

async function proveOrThrow(project: Project, options: ProveOptions): Promise<Result<Proven>> {
  const { layout, host, settings } = project;
  const { type = 'code' } = options;
  const person = parseExceptions(options.except);
  if (failed(person)) return person;
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const untrusted = await refuseUnacceptedChanges(services);
  if (untrusted) return untrusted;
  if (settings.checks.test === undefined && !isDocumentType(type))
    return failure(
      'settings',
      'No test command is set, so nothing can be proven.',
      'Run `tflo init`, or set "checks.test" in tflo.json.',
    );
  const agent = options.review ? await services.agent('reviewer') : undefined;
  const [range, login] = await Promise.all([findRange(project, services, options), agent?.check()]);
  if (failed(range)) return range;
  if (failed(login)) return { ...login, fix: `${login.fix} Or skip the review: \`tflo prove --no-review\`.` };
  if (options.ref === undefined)
    notify(host, `Proving the last commit, ${shortId(range.commit)}. Uncommitted changes are not included.`);

  await prepareMemoryDir(layout);
  const folder = path.join(layout.proofs, range.commit.slice(0, 12));
  // The name is the same for every proof of one commit, so that a new proof cleans up after a killed one.
  const holder = `prove${digest(folder)}`;
  const scope = { processTag: holder, signal: host.signal };
  const artifacts = artifactsIn(folder);
  const onActivity = (text: string) => host.onProgress({ kind: 'activity', id: '', text: oneLine(text) });

  const run = async (): Promise<Result<Proven>> => {
    await services.processes.sweep(holder);
    await removeAll(folder);
    const plain = gateEnvironmentFor(services, {
      holder,
      scope,
      logFile: (name) => artifacts.pathOf(`${name}.log`),
      onActivity,
    });
    const { environment, findConfigChange } = guardGateEnvironment(services, plain, range.base);
    const checked = await runRules(environment, { ...range, type, exceptions: { person, developer: [] } });
    const problem = await services.worktrees.release('gate', holder);
    const changed = await findConfigChange();
    if (changed !== undefined) return failed(changed) ? changed : gitConfigChanged(changed);
    if (failed(checked)) return checked;
    const why = options.review ? 'since the agent is manual' : 'as --no-review was given';
    const proof =
      problem ??
      (agent && checked.pass
        ? await reviewWithoutTicket({ services, agent, artifacts, scope, onActivity }, checked, type)
        : agent
          ? checked
          : withoutReview(checked, why));
    if (failed(proof)) return proof;
    await artifacts.writeJson('proof.json', proof);
    await removeOldest(layout.proofs, maxProofsKept);
    return { ...proof, folder };
  };
  const result = await withLock(layout.lock(holder), run, { signal: host.signal });
  return failed(result) && result.kind === 'cancelled' ? { ...result, fix: 'Nothing was proven.' } : result;
}

function gitConfigChanged(changed: string): Failure {
  return failure(
    'refused',
    `The repository's git hooks or config changed while the checks ran, so nothing is proven. ${oneLine(changed, 1500)}`,
    `${unacceptedChangesFix} Take what did it out of the commit.`,
  );
}

/** Finds the commits to compare. As in a pull request, the change starts where the commit left the base. */
async function findRange(
  project: Project,
  { repository }: Services,
  { ref = 'HEAD', base }: ProveOptions,
): Promise<Result<{ base: string; commit: string }>> {
  const commit = await namedCommit(project, repository, ref);
  if (failed(commit)) return commit;
  const fresh = base === undefined ? await repository.freshBase(project.settings.base) : undefined;
  if (failed(fresh)) return { ...fresh, fix: `${fresh.fix} Or name the base: \`tflo prove --base REF\`.` };
  const tip = fresh?.commit ?? (await namedCommit(project, repository, base ?? ''));
  if (failed(tip)) return tip;
  const name = oneLine(fresh?.branch ?? base ?? '');
  const mergeBase = await repository.mergeBase(tip, commit);
  if (mergeBase === undefined)
    return failure(
      'usage',
      `${oneLine(ref)} and ${name} share no history.`,
      'Name another base: `tflo prove --base REF`. In a shallow clone, fetch more of the history.',
    );
  if (mergeBase === commit && base === undefined) {
    return failure(
      'usage',
      `${oneLine(ref)} is already part of ${name}, so there is no change to prove.`,
      `Name a branch, or the commit before it: \`tflo prove ${oneLine(ref)} --base ${oneLine(ref)}~1\`.`,
    );
  }
  return { base: mergeBase, commit };
}
