// The artifacts that effects leave for each other, read back with their types.
import * as z from 'zod';
import type { Repository } from '../model/ports/git.ts';
import type { Proof } from '../model/proof.ts';
import type { State } from '../model/state.ts';
import { startOf } from '../model/work.ts';
import { architect } from '../playbooks/roles/architect.ts';
import { baseAnswer, type Account, type BaseAnswer, type Role } from '../playbooks/roles/role.ts';
import { roleFor } from '../playbooks/roles/table.ts';
import type { Artifacts } from '../store/artifacts.ts';
import { listFolder } from '../support/files.ts';

export const answerFile = (step: string) => `steps/${step}.answer.json`;
export const objectionFile = (step: string) => `steps/${step}.objection.md`;
export const roundsFile = (step: string) => `steps/${step}.rounds.json`;
export const unreviewedFile = (run: number) => `gate/${run}/rules.json`;
export const proofFile = (run: number) => `gate/${run}/proof.json`;

export async function answerAt<Answer extends BaseAnswer>(
  role: Role<Answer>,
  artifacts: Artifacts,
  step: string,
): Promise<Answer | undefined> {
  return role.schema.safeParse(await artifacts.readJson(answerFile(step))).data;
}

function doneByRoles({ work, steps }: State): { id: string; role: Role }[] {
  return work.playbook.steps
    .filter(({ id, role }) => role !== undefined && steps[id]?.status === 'done')
    .map((step) => ({ id: step.id, role: roleFor(step, work.type) }));
}

/** The answer of the last step that has this role and is done. */
export async function answerOf<Answer extends BaseAnswer>(
  role: Role<Answer>,
  state: State,
  artifacts: Artifacts,
): Promise<Answer | undefined> {
  const step = doneByRoles(state).findLast((each) => each.role === role);
  return step && answerAt(role, artifacts, step.id);
}

/** The first maker of the change speaks for it, and any of them may declare an exception. */
export async function accountOf(state: State, artifacts: Artifacts): Promise<Account | undefined> {
  const accounts: Account[] = [];
  for (const { id, role } of doneByRoles(state)) {
    const answer = role.account && (await answerAt(role, artifacts, id));
    if (answer && role.account) accounts.push(role.account(answer));
  }
  const [first] = accounts;
  const objections = await standingObjections(state, artifacts);
  if (!first) return objections.length > 0 ? { remaining: objections } : undefined;
  // For a bug, the architect's summary begins with the root cause too.
  const plan = state.work.type === 'bug' ? await answerOf(architect, state, artifacts) : undefined;
  return {
    ...first,
    remaining: [...objections, ...(first.remaining ?? [])],
    details: first.details || plan?.summary,
    exceptions: accounts.flatMap(({ exceptions = [] }) => exceptions),
  };
}

/** A writer's stay, whoever finishes its work. Any other step's count only while that step stands. */
export async function allAssumptions({ work, steps }: State, artifacts: Artifacts): Promise<string[]> {
  const standing = work.playbook.steps.filter(({ id, writes }) => writes || steps[id]?.status === 'done');
  const answers = await Promise.all(standing.map(({ id }) => artifacts.readJson(answerFile(id))));
  return [...new Set(answers.flatMap((answer) => baseAnswer.safeParse(answer).data?.assumptions ?? []))];
}

/** Objections that the work went on without meeting. The reviewer and the pull request must hear of them. */
export async function standingObjections({ work, steps }: State, artifacts: Artifacts): Promise<string[]> {
  const overruled = work.playbook.steps.filter(({ id }) => steps[id]?.isOverruled);
  return Promise.all(
    overruled.map(
      async ({ id, role }) =>
        `The ${role ?? id} still objects: ${(await artifacts.read(objectionFile(id)))?.trim().replace(/^- /, '') ?? ''}`,
    ),
  );
}

const learningsFolder = 'steps/learnings';
const maxLearningsOfStep = 10;

async function learningsAt(artifacts: Artifacts, name: string): Promise<string[]> {
  return z.array(z.string()).safeParse(await artifacts.readJson(`${learningsFolder}/${name}`)).data ?? [];
}

/** Those of an attempt that failed are kept too: they are often the ones worth having. */
export async function keepLearnings(
  artifacts: Artifacts,
  step: string,
  learnings: readonly string[],
): Promise<void> {
  if (learnings.length === 0) return;
  const all = new Set([...(await learningsAt(artifacts, `${step}.json`)), ...learnings]);
  await artifacts.writeJson(`${learningsFolder}/${step}.json`, [...all].slice(-maxLearningsOfStep));
}

export async function allLearnings(artifacts: Artifacts): Promise<string[]> {
  const names = (await listFolder(artifacts.pathOf(learningsFolder))).sort();
  return [...new Set((await Promise.all(names.map((name) => learningsAt(artifacts, name)))).flat())];
}

const roundsSchema = z.array(
  z.object({ run: z.number(), summary: z.string(), sentBackBy: z.string().optional() }),
);

/** How each finished run of a step ended, oldest first. Kept for steps that write or can object. */
export async function roundsOf(artifacts: Artifacts, step: string) {
  return roundsSchema.safeParse(await artifacts.readJson(roundsFile(step))).data ?? [];
}

export async function readProof(
  artifacts: Artifacts,
  file: string,
  commit: string | undefined,
): Promise<Proof | undefined> {
  const proof = (await artifacts.readJson(file)) as Partial<Proof> | undefined;
  return proof?.commit === commit && Array.isArray(proof?.exceptions) ? (proof as Proof) : undefined;
}

export async function lastProof({ gateRuns }: State, artifacts: Artifacts): Promise<Proof | undefined> {
  const last = gateRuns.at(-1);
  return last && readProof(artifacts, proofFile(last.run), last.commit);
}

/** The last proof, if it passed the very commit that is being published. */
export async function passingProof(state: State, artifacts: Artifacts): Promise<Proof | undefined> {
  const proof = await lastProof(state, artifacts);
  return proof?.pass && proof.commit === state.commit ? proof : undefined;
}

/** Where the ticket's own change begins. The gate moves that on when someone has merged a newer base. */
export async function changeBase(
  state: State,
  artifacts: Artifacts,
  repository: Repository,
): Promise<string> {
  const { baseCommit } = state.work;
  const { base = baseCommit } = (await lastProof(state, artifacts)) ?? {};
  if (base === baseCommit) return base;
  // Until a round has a proof of its own, the last is of the one before. Its base may be older, or rebased away.
  const [withBase, withWork] = await Promise.all([
    repository.mergeBase(base, baseCommit),
    repository.mergeBase(base, state.commit ?? startOf(state.work)),
  ]);
  return withBase === baseCommit && withWork === base ? base : baseCommit;
}
