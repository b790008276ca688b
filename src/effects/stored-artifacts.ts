// Stores and reads the artifacts: the files in a ticket's folder that steps and effects leave for each other.
import * as z from 'zod';
import type { FailedCommand } from '../model/escalation.ts';
import type { EffectResult } from '../model/event.ts';
import type { Facts } from '../model/playbook.ts';
import type { Repository } from '../model/ports/repository.ts';
import type { Proof } from '../model/proof.ts';
import { startCommitOf } from '../model/run.ts';
import type { State } from '../model/state.ts';
import type { RunStep } from '../model/steps.ts';
import { architect } from '../playbooks/roles/architect.ts';
import {
  commonAnswer,
  type ChangeDescription,
  type CommonAnswer,
  type Role,
} from '../playbooks/roles/role.ts';
import { roleFor } from '../playbooks/roles/table.ts';
import type { Artifacts } from '../store/artifacts.ts';
import { listFolder } from '../support/files.ts';
import { blocked, type EffectContext } from './context.ts';

export const answerFile = (step: string) => `steps/${step}.answer.json`;
export const objectionFile = (step: string) => `steps/${step}.objection.md`;
const stepHistoryFile = (step: string) => `steps/${step}.rounds.json`;
export const unreviewedProofFile = (run: number) => `gate/${run}/rules.json`;
export const proofFile = (run: number) => `gate/${run}/proof.json`;

export async function readStepAnswer<Answer extends CommonAnswer>(
  role: Role<Answer>,
  artifacts: Artifacts,
  step: string,
): Promise<Answer | undefined> {
  return role.schema.safeParse(await artifacts.readJson(answerFile(step))).data;
}

function finishedRoleSteps({ work, steps }: State): { id: string; role: Role }[] {
  return work.playbook.steps
    .filter(({ id, role }) => role !== undefined && steps[id]?.status === 'done')
    .map((step) => ({ id: step.id, role: roleFor(step, work.type) }));
}

/** The answer of the last finished step that has this role. */
export async function readRoleAnswer<Answer extends CommonAnswer>(
  role: Role<Answer>,
  state: State,
  artifacts: Artifacts,
): Promise<Answer | undefined> {
  const step = finishedRoleSteps(state).findLast((each) => each.role === role);
  return step && readStepAnswer(role, artifacts, step.id);
}

/** How the agents describe the change. The first one's text is used, with everyone's exceptions. */
export async function readChangeDescription(
  state: State,
  artifacts: Artifacts,
): Promise<ChangeDescription | undefined> {
  const descriptions: ChangeDescription[] = [];
  for (const { id, role } of finishedRoleSteps(state)) {
    const answer = role.describeChange && (await readStepAnswer(role, artifacts, id));
    if (answer && role.describeChange) descriptions.push(role.describeChange(answer));
  }
  const [first] = descriptions;
  const objections = await readOverruledObjections(state, artifacts);
  if (!first) return objections.length > 0 ? { remaining: objections } : undefined;
  // For a bug, the architect's summary also starts with the root cause, so it can replace missing details.
  const plan = state.work.type === 'bug' ? await readRoleAnswer(architect, state, artifacts) : undefined;
  return {
    ...first,
    remaining: [...objections, ...(first.remaining ?? [])],
    details: first.details || plan?.summary,
    exceptions: descriptions.flatMap(({ exceptions = [] }) => exceptions),
    pages: descriptions.flatMap(({ pages = [] }) => pages),
  };
}

/** The assumptions of steps that edit files always count. Those of other steps count only while they are done. */
export async function allAssumptions({ work, steps }: State, artifacts: Artifacts): Promise<string[]> {
  const relevant = work.playbook.steps.filter(({ id, writes }) => writes || steps[id]?.status === 'done');
  const answers = await Promise.all(relevant.map(({ id }) => artifacts.readJson(answerFile(id))));
  return [...new Set(answers.flatMap((answer) => commonAnswer.safeParse(answer).data?.assumptions ?? []))];
}

/** Requests to redo a step that the run went past. The reviewer and the pull request must mention them. */
export async function readOverruledObjections(
  { work, steps }: State,
  artifacts: Artifacts,
): Promise<string[]> {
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

async function readLearnings(artifacts: Artifacts, name: string): Promise<string[]> {
  return z.array(z.string()).safeParse(await artifacts.readJson(`${learningsFolder}/${name}`)).data ?? [];
}

/** Saves facts that a step's agent learned about the repository. Those from failed attempts stay: they are often the best. */
export async function saveLearnings(
  artifacts: Artifacts,
  step: string,
  learnings: readonly string[],
): Promise<void> {
  if (learnings.length === 0) return;
  const all = new Set([...(await readLearnings(artifacts, `${step}.json`)), ...learnings]);
  await artifacts.writeJson(`${learningsFolder}/${step}.json`, [...all].slice(-maxLearningsOfStep));
}

export async function allLearnings(artifacts: Artifacts): Promise<string[]> {
  const names = (await listFolder(artifacts.pathOf(learningsFolder))).sort();
  return [...new Set((await Promise.all(names.map((name) => readLearnings(artifacts, name)))).flat())];
}

const stepHistorySchema = z.array(
  z.object({ run: z.number(), summary: z.string(), sentBackBy: z.string().optional() }),
);

/** How each finished run of a step ended, oldest first. Only steps that write or can object have a history. */
export async function readStepHistory(artifacts: Artifacts, step: string) {
  return stepHistorySchema.safeParse(await artifacts.readJson(stepHistoryFile(step))).data ?? [];
}

/** Undefined if the file is missing or damaged, or if the proof is for another commit. */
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

/** The last proof, if it passed and is for exactly the commit that is being published. */
export async function passingProof(state: State, artifacts: Artifacts): Promise<Proof | undefined> {
  const proof = await lastProof(state, artifacts);
  return proof?.pass && proof.commit === state.commit ? proof : undefined;
}

/** The commit at which the ticket's own change begins. A merge of the base moves it past `baseCommit`. */
export async function findChangeBase(
  state: State,
  artifacts: Artifacts,
  repository: Repository,
): Promise<string> {
  const { baseCommit } = state.work;
  const { base = baseCommit } = (await lastProof(state, artifacts)) ?? {};
  if (base === baseCommit) return base;
  // Until this run has a proof, the last one is the previous run's, whose base may be older or rebased away.
  const [ancestorWithBase, ancestorWithWork] = await Promise.all([
    repository.mergeBase(base, baseCommit),
    repository.mergeBase(base, state.commit ?? startCommitOf(state.work)),
  ]);
  return ancestorWithBase === baseCommit && ancestorWithWork === base ? base : baseCommit;
}

export interface StepInput {
  name: string;
  text: string;
}

/** Reads a step's inputs. A skipped step's artifact may be from an earlier plan, so it is ignored. */
export async function readInputs(
  { state, artifacts }: EffectContext,
  step: RunStep,
): Promise<StepInput[] | EffectResult> {
  const inputs: StepInput[] = [];
  for (const name of step.reads) {
    const producers = state.work.playbook.steps.filter(({ produces }) => produces === name);
    const wasProduced = producers.some(({ id }) => state.steps[id]?.status === 'done');
    const text = wasProduced || producers.length === 0 ? await artifacts.read(name) : undefined;
    if (text?.trim()) inputs.push({ name, text });
    else if (wasProduced) return blocked('artifact-lost', `${name} is missing or empty.`);
  }
  const diff =
    state.work.adopted && step.role === 'clarifier' ? await artifacts.read('adopted.diff') : undefined;
  return diff === undefined ? inputs : [...inputs, { name: 'adopted.diff', text: diff }];
}

export interface StepResult {
  summary: string;
  artifact?: string;
  assumptions?: string[];
  facts?: Facts;
  objection?: string;
  /** The failed command that the objection is based on. */
  ran?: FailedCommand;
}

/** Stores a finished step's artifact, history and objection, and returns the effect's result. */
export async function finishStep(
  { state, artifacts }: EffectContext,
  { id, produces, back, writes }: RunStep,
  { summary, artifact, assumptions = [], facts, objection, ran }: StepResult,
): Promise<EffectResult> {
  if (produces !== undefined && artifact !== undefined) await artifacts.write(produces, artifact);
  if (back || writes) {
    const { run = 1, sentBackBy } = state.steps[id] ?? {};
    const earlier = (await readStepHistory(artifacts, id)).filter((round) => round.run < run);
    await artifacts.writeJson(stepHistoryFile(id), [...earlier, { run, summary, sentBackBy }]);
  }
  if (!back || objection === undefined) return { type: 'step-done', summary, assumptions, facts };
  await artifacts.write(objectionFile(id), objection);
  return { type: 'step-objected', summary, objection, ran };
}
