import * as useCases from '../../conductor/sync.ts';
import type { PassView } from '../../model/conductor-views.ts';
import { failed, type Result } from '../../model/failure.ts';
import { plural } from '../../support/text.ts';
import { hasForge } from '../conductor-facts.ts';
import { decisionLines, previewLines, problemsIn } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import { mention } from '../messages.ts';
import { isActive } from '../ticket-actions.ts';
import type { Folder } from '../workspace/folder.ts';
import { chooseFolder } from './choose.ts';
import type { Command, Editor } from './command.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

/** Options: `dryRun`. */
export const sync: Command = async (editor, given) => {
  if (given.options.dryRun === true) return previewSync(editor, given);
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const unsaved = await saveEdits(editor, folder, given, {
    tickets: folder.tickets.filter(isActive),
    board: true,
  });
  if (unsaved) return unlessCancelled(unsaved);
  const pass = await editor.jobs.runIn(folder, 'Making a pass', (project) => useCases.sync(project));
  if (failed(pass)) return pass;
  logPass(editor.log, pass);
  const [done, problems] = [pass.decisions.length, problemsIn(pass).length];
  const words = [
    done > 0 ? plural(done, 'decision') : 'nothing to do',
    problems > 0 && plural(problems, 'problem'),
  ];
  mention(`Sync: ${words.filter(Boolean).join(', ')}`);
  return pass;
};

export const previewSync: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const pass = await look(editor, folder, 'Working out what a pass would do');
  if (!failed(pass)) await editor.reports.show('sync preview', previewLines(pass));
  return pass;
};

export const refreshPulls: Command = async (editor, given) => {
  const folders = editor.workspace.projects.filter((folder) => (given.folder ?? folder.path) === folder.path);
  const passes = await Promise.all(folders.filter(hasForge).map((folder) => look(editor, folder)));
  return passes.find(failed) ?? passes;
};

export function look(
  { jobs }: Editor,
  folder: Folder,
  title = 'Reading the pull requests',
): Promise<Result<PassView>> {
  return jobs.runIn(folder, title, async (project) => {
    const pass = await useCases.lookAtPulls(project);
    if (!failed(pass)) folder.conductor.looked = pass;
    return pass;
  });
}

export function logPass(log: Log, pass: PassView): void {
  for (const decision of pass.decisions) log.info(decisionLines(decision).join(' '));
  for (const problem of problemsIn(pass)) log.warn(problem);
}
