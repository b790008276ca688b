// `tflo prove`: runs the gate on any commit, whoever wrote it, without a ticket or a journal.
import path from 'node:path';
import { gateEnvironmentFor, screenshotsFor } from '../../effects/gate/environment.ts';
import { saveCounterexamples } from '../../effects/gate/counterexamples.ts';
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
import { catchDiskErrors, removeAll, removeOldest } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import { digest, oneLine, shortId } from '../../support/text.ts';
import { reviewWithoutTicket, type ReviewContext } from './prove-review.ts';

interface ProveOptions {
  /** The default is the checkout's HEAD. */
  ref?: string;
  base?: string;
  type?: TicketType;
  review: boolean;
  /** Each is `RULE[:FILE]=REASON`. */
  except?: readonly string[];
}

/** `folder` holds proof.json and the logs. */
type Proven = Proof & { folder: string };

const maxProofsKept = 20;

export const prove = catchDiskErrors(async (project: Project, options: ProveOptions) => {
  const { layout, host, settings } = project;
  const { type = 'code' } = options;
  const person = parseExceptions(options.except);
  if (failed(person)) return person;
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const gitConfigRefusal = await refuseUnacceptedChanges(services);
  if (gitConfigRefusal) return gitConfigRefusal;
  if (settings.checks.test === undefined && !isDocumentType(type))
    return failure(
      'settings',
      'No test command is set, so nothing can be proven.',
      'Run `tflo init`, or set "checks.test" in tflo.json.',
    );
  const sandbox = await services.processes.checkSandbox();
  if (failed(sandbox)) return sandbox;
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

  const runProof = async (): Promise<Result<Proven>> => {
    await services.processes.sweep(holder);
    await removeAll(folder);
    const logFile = (name: string) => artifacts.pathOf(`${name}.log`);
    const unguarded = gateEnvironmentFor(services, { holder, scope, logFile, onActivity });
    const inGateWorktree: ReviewContext['inGateWorktree'] = async (work) => {
      const { environment, findConfigChange } = guardGateEnvironment(services, unguarded, range.base);
      const result = await work(environment);
      const problem = await services.worktrees.release('gate', holder);
      const tampered = await findConfigChange();
      if (tampered !== undefined) return failed(tampered) ? tampered : gitConfigChanged(tampered);
      return failed(result) ? result : (problem ?? result);
    };
    const screenshots = screenshotsFor(services, artifacts, 1);
    const candidate = { ...range, type, exceptions: { person, developer: [] }, screenshots };
    const gateProof = await inGateWorktree((environment) => runRules(environment, candidate));
    if (failed(gateProof)) return gateProof;
    const whyNoReview = options.review ? 'since the agent is manual' : 'as --no-review was given';
    let proof: Result<Proof> = agent ? gateProof : withoutReview(gateProof, whyNoReview);
    if (agent && gateProof.pass) {
      const context = { services, agent, artifacts, scope, onActivity, inGateWorktree };
      proof = await reviewWithoutTicket(context, gateProof, type);
    }
    if (failed(proof)) return proof;
    await saveCounterexamples(artifacts, proof);
    await artifacts.writeJson('proof.json', proof);
    await removeOldest(layout.proofs, maxProofsKept);
    return { ...proof, folder };
  };
  const result = await withLock(layout.lock(holder), runProof, { signal: host.signal });
  return failed(result) && result.kind === 'cancelled' ? { ...result, fix: 'Nothing was proven.' } : result;
});

function gitConfigChanged(tampered: string): Failure {
  return failure(
    'refused',
    `The repository's git hooks or config changed while the checks ran, so nothing is proven. ${oneLine(tampered, 1500)}`,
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
  const baseName = oneLine(fresh?.branch ?? base ?? '');
  const mergeBase = await repository.mergeBase(tip, commit);
  if (mergeBase === undefined)
    return failure(
      'usage',
      `${oneLine(ref)} and ${baseName} share no history.`,
      'Name another base: `tflo prove --base REF`. In a shallow clone, fetch more of the history.',
    );
  if (mergeBase === commit && base === undefined) {
    return failure(
      'usage',
      `${oneLine(ref)} is already part of ${baseName}, so there is no change to prove.`,
      `Name a branch, or the commit before it: \`tflo prove ${oneLine(ref)} --base ${oneLine(ref)}~1\`.`,
    );
  }
  return { base: mergeBase, commit };
}
