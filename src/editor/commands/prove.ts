import path from 'node:path';
import { standingFindings } from '../../api/use-cases/findings.ts';
import { prove as runGate } from '../../api/use-cases/prove.ts';
import { proofText } from '../../api/views/proof-text.ts';
import { failed } from '../../model/failure.ts';
import { problemsAt } from '../views/problems.ts';
import { chooseFolder } from './choose.ts';
import type { Command } from './command.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

/** Proves the branch that is checked out. The CLI takes any other. */
export const prove: Command = async (editor, given) => {
  const { workspace, jobs, reports, proofs } = editor;
  const folder = await chooseFolder(workspace, given);
  if (!folder || failed(folder)) return folder;
  // Of the checkout, only the settings count. Other edits would have to be committed to be proven.
  const unsaved = await saveEdits(editor, folder, given);
  if (unsaved) return unlessCancelled(unsaved);
  const proof = await jobs.runIn(folder, 'Proving the last commit', (project) =>
    runGate(project, { ref: 'HEAD', review: true }),
  );
  if (failed(proof)) return proof;
  const root = folder.project?.root ?? folder.path;
  const problems = problemsAt(root, path.join(proof.folder, 'proof.json'), 'tflo', standingFindings(proof));
  await proofs.keep(folder.path, root, problems);
  const verdict = `The last commit of ${folder.name} is ${proof.pass ? '' : 'not '}proven.`;
  await reports.show('proof', [
    verdict,
    '',
    ...proofText(proof).split('\n'),
    '',
    `The logs are in ${proof.folder}.`,
  ]);
  return proof;
};
