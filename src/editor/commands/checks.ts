// The commands that check something and report on it, without working on a ticket.
import path from 'node:path';
import * as vscode from 'vscode';
import { commands, type Diagnosis } from '../../api/commands.ts';
import { unexcusedFindings } from '../../api/use-cases/findings.ts';
import { proofText } from '../../api/views/proof-text.ts';
import { cancelled, failed } from '../../model/failure.ts';
import type { RankedView } from '../../model/views.ts';
import { oneLine, plural } from '../../support/text.ts';
import { idAndTitle } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { chooseButton, showMessage } from '../messages.ts';
import { toProblems } from '../views/problems.ts';
import { inFolder, readInput } from './command.ts';
import { offerToSaveThen } from './run-ticket.ts';

export const doctor = inFolder(async ({ folder, tasks, reports }) => {
  const title = 'Trying everything that a ticket needs';
  const results = await tasks.runIn(folder, title, async (project, report) => {
    const onDiagnosis = ({ name, message }: Diagnosis) => report(inEditorWords(`${name}: ${message}`));
    const diagnoses = await commands.doctor.run(project, {}, { onDiagnosis });
    return project.host.signal.aborted ? cancelled() : diagnoses;
  });
  if (failed(results)) return results;
  const problemCount = results.filter(({ ok }) => !ok).length;
  const verdict = problemCount === 0 ? 'is ready for tflo' : `has ${plural(problemCount, 'problem')}`;
  await reports.show('doctor', [
    `${folder.name} ${verdict}.`,
    '',
    ...results.flatMap(diagnosisLines).map(inEditorWords),
  ]);
  return results;
});

function diagnosisLines({ name, ok, message, fix }: Diagnosis): string[] {
  const line = `${ok ? '✓' : '✗'} ${name}: ${message.replaceAll('\n', '\n    ')}`;
  return fix === undefined ? [line] : [line, `    Fix: ${fix}`];
}

export const dryRun = inFolder(async ({ folder, tasks, reports }) => {
  const ranking = await tasks.runIn(folder, 'Reading the board', (project) =>
    commands['dry-run'].run(project, {}),
  );
  if (failed(ranking)) return ranking;
  const { ranked, skipped, hint } = ranking;
  await reports.show('dry run', [
    ranked.length > 0 ? 'Start would take the first of these. Nothing was changed.' : 'No ticket is waiting.',
    ...(hint === undefined ? [] : [inEditorWords(hint)]),
    '',
    ...ranked.flatMap(rankedLines),
    ...(skipped.length > 0 ? ['', 'Skipped:'] : []),
    ...skipped.map((ticket) => `- ${oneLine(idAndTitle(ticket))}: ${inEditorWords(ticket.reason)}`),
  ]);
  return ranking;
});

function rankedLines(ticket: RankedView, index: number): string[] {
  const parts = Object.entries(ticket.parts).map(([part, points]) => `${part} ${points}`);
  return [
    `${index + 1}. ${oneLine(idAndTitle(ticket))}`,
    `    ${ticket.type}; score ${ticket.score} (${parts.join(', ')})`,
  ];
}

/** Proves the commit that is checked out. If the `base` option is empty, it asks for the base. */
export const prove = inFolder(async (context) => {
  const { folder, args, tasks, reports, findings } = context;
  const input = readInput(commands.prove, args);
  if (failed(input)) return input;
  if (input.base === '') {
    const prompt = 'Which branch or commit should the last commit be compared with?';
    input.base = await vscode.window.showInputBox({ prompt, value: 'HEAD~1', ignoreFocusOut: true });
    if (!input.base) return undefined;
  }
  // Only tflo.json is offered for saving: any other edit would have to be committed to be proven.
  const proof = await offerToSaveThen(context, {}, () =>
    tasks.runIn(folder, 'Proving the last commit', (project) =>
      commands.prove.run(project, { review: true, ...input, ref: 'HEAD' }),
    ),
  );
  if (!proof || failed(proof)) return proof;
  const root = folder.project?.root ?? folder.path;
  const problems = toProblems(root, path.join(proof.folder, 'proof.json'), 'tflo', unexcusedFindings(proof));
  await findings.keep(folder.path, root, problems);
  const verdict = `The last commit of ${folder.name} is ${proof.pass ? '' : 'not '}proven.`;
  await reports.show('proof', [verdict, '', proofText(proof), '', `The logs are in ${proof.folder}.`]);
  return proof;
});

/** Shows what changed in git's hooks and config while an agent ran, and the sandbox's risky openings, for the user to decide. */
export const trust = inFolder(async ({ folder, args, tasks }) => {
  const input = readInput(commands.trust, args);
  if (failed(input)) return input;
  const run = (answer: typeof input) =>
    tasks.runIn(folder, "Checking git's hooks and config", (project) => commands.trust.run(project, answer));
  let gitChanges = await run(input);
  if (failed(gitChanges)) return gitChanges;
  const { changes, openings } = gitChanges;
  if (changes.length + openings.length > 0 && !input.accept && !input.restore) {
    const question = [
      changes.length > 0 && 'These changed while an agent or its code ran.',
      openings.length > 0 && 'tflo.json opens the sandbox to agents, and to the code that they write.',
      'No ticket goes on until you decide.',
    ];
    const buttons = changes.length > 0 ? ['Put Back', 'Keep'] : ['Keep'];
    const choice = await chooseButton(question.filter(Boolean).join(' '), [...changes, ...openings], buttons);
    if (choice === undefined) return gitChanges;
    gitChanges = await run({ accept: choice === 'Keep', restore: choice === 'Put Back' });
    if (failed(gitChanges)) return gitChanges;
  }
  const outcome = gitChanges.backup
    ? `were put back. What was undone is in ${gitChanges.backup}`
    : 'are accepted';
  const summary =
    gitChanges.changes.length > 0
      ? `The changes ${outcome}.`
      : openings.length > 0 && !input.restore
        ? "The sandbox's openings are accepted on this machine."
        : "No change to git's hooks or config waits for a decision.";
  showMessage('Information', summary);
  return gitChanges;
});
