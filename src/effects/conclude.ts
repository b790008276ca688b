// Ends a run whose result stays on its local branch, and writes the summary file of a flow or a skill.
import { failed } from '../model/failure.ts';
import type { ChangedFile } from '../model/ports/repository.ts';
import { findingsOf, type Proof } from '../model/proof.ts';
import { summaryFileOf } from '../model/run.ts';
import type { State } from '../model/state.ts';
import { clarifier } from '../playbooks/roles/clarifier.ts';
import { readIdeaBrief } from '../playbooks/roles/skill/writing.ts';
import type { Artifacts } from '../store/artifacts.ts';
import { blocks, bullets, code, inline, prose, section } from '../support/markdown.ts';
import { plural, shortId } from '../support/text.ts';
import type { EffectHandler } from './context.ts';
import { isStillProven } from './gate/proofs.ts';
import { fileList } from './pull-request/body.ts';
import { checkForNewComments } from './pull-request/feedback.ts';
import { writeReplies } from './pull-request/replies.ts';
import { readSkillTests, summarizeLayers } from './steps/skills/results.ts';
import {
  allAssumptions,
  readRoleAnswer,
  passingProof,
  readChangeDescription,
  readStepHistory,
} from './stored-artifacts.ts';

export const conclude: EffectHandler<'conclude'> = async (context) => {
  const { services, state, artifacts } = context;
  const [isProven, proof] = await Promise.all([isStillProven(context), passingProof(state, artifacts)]);
  if (failed(isProven)) return isProven;
  if (!isProven || !proof) return { type: 'proof-voided' };
  const { rework } = state.work;
  const obstacle =
    (await checkForNewComments(context)) ??
    (rework && (await services.repository.advanceBranch(rework.branch, proof.commit, rework.start)));
  if (obstacle) return obstacle;
  const files = await services.repository.changedFiles(proof.base, proof.commit);
  if (failed(files)) return files;
  await writeSummary({ state, artifacts, files, proof });
  await writeReplies(context);
  return { type: 'concluded' };
};

interface SummaryInput {
  state: State;
  artifacts: Artifacts;
  files: readonly ChangedFile[];
  proof: Proof | undefined;
}

export async function writeSummary(input: SummaryInput): Promise<void> {
  const { work } = input.state;
  const name = summaryFileOf(work);
  if (name !== undefined)
    await input.artifacts.write(name, await (work.kind === 'skill' ? skillSummary : flowSummary)(input));
}

function proofLines({ state, proof }: SummaryInput): string {
  const verdict = state.isUnproven ? 'is **unproven**: it did not pass the gate' : 'passed the gate';
  const rules = (proof?.rules ?? []).map(
    ({ rule, status, summary, isJudged }) =>
      `${rule}, ${status.replace('-', ' ')}${isJudged ? ' (judged by a model)' : ''}: ${inline(summary)}`,
  );
  return blocks(`Commit ${code(shortId(state.commit ?? ''))} ${verdict}.`, bullets(rules));
}

async function flowSummary(input: SummaryInput): Promise<string> {
  const { state, artifacts, files, proof } = input;
  const { work } = state;
  const [brief, description, assumptions] = await Promise.all([
    readRoleAnswer(clarifier, state, artifacts),
    readChangeDescription(state, artifacts),
    allAssumptions(state, artifacts),
  ]);
  const openPoints = [
    ...(description?.remaining ?? []),
    ...(proof ? findingsOf(proof) : [])
      .filter(({ rule }) => rule === 'review')
      .map(({ message }) => `From the reviewer, ${message}`),
    ...(proof?.exceptions ?? []).map(({ rule, reason }) => `Check the exception to ${rule}: ${reason}`),
    ...assumptions.map((text) => `Check this assumption: ${text}`),
  ];
  return blocks(
    `# ${inline(work.title)}`,
    section('Objective', prose(brief?.objective ?? work.title)),
    section('Changes', blocks(description?.details && prose(description.details), fileList(files))),
    section('Proof', proofLines(input)),
    section('What remains', bullets(openPoints.map((text) => inline(text))) || 'Nothing but your review.'),
  );
}

async function skillSummary(input: SummaryInput): Promise<string> {
  const { state, artifacts, files } = input;
  const { steps } = state.work.playbook;
  const labelOf = (id: string | undefined) => steps.find((step) => step.id === id)?.label ?? '';
  const briefFile = steps.find(({ role }) => role === 'skill-ideator')?.produces;
  const roundsUsed: string[] = [];
  const changes: string[] = [];
  for (const { id, label, back, writes } of steps) {
    const rounds = await readStepHistory(artifacts, id);
    const verdicts = rounds.map(({ summary }) => inline(summary)).join('; then ');
    if (back)
      roundsUsed.push(`${labelOf(back.to)} to ${label}: ${plural(rounds.length, 'round')} (${verdicts})`);
    for (const [index, { summary, sentBackBy }] of writes ? rounds.entries() : [])
      changes.push(
        `${label} ${index + 1}${sentBackBy ? `, sent back by ${labelOf(sentBackBy)}` : ''}: ${inline(summary)}`,
      );
  }
  const produced = new Set(
    steps.flatMap(({ id, produces }) => (state.steps[id]?.status === 'done' && produces) || []),
  );
  const { purpose } = readIdeaBrief((await artifacts.read(briefFile ?? '')) ?? '');
  const testLayers = summarizeLayers(await readSkillTests(artifacts));
  const otherFiles = `Beside this file: ${[...produced].map((name) => code(name)).join(', ')}.`;
  return blocks(
    `# The skill ${code(state.facts.skill ?? '')}`,
    section('Goal', prose(purpose || state.work.title)),
    section('Rounds used', bullets(roundsUsed)),
    section('Test outcome', blocks(bullets(testLayers), proofLines(input))),
    section('What each round changed', bullets(changes)),
    section('Artifacts', blocks(fileList(files), otherFiles)),
  );
}
