// The conductor's commands: make one pass, preview one, and start or stop making passes in this window.
import { commands } from '../../api/commands.ts';
import { readPulls } from '../../api/queries.ts';
import type { PassView } from '../../model/conductor-views.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { plural } from '../../support/text.ts';
import { inEditorWords } from '../advice.ts';
import { decisionLines, hasForge, previewLines, problemsIn } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import { showMessage, runCommand, showInStatusBar } from '../messages.ts';
import { inFolder, targetProjects } from './choose.ts';
import type { Command, FolderContext } from './command.ts';
import { afterSaving, allWork } from './save-edits.ts';

export const sync = inFolder(async (context) => {
  const { folder, given, tasks, log } = context;
  if (given.options.dryRun === true) return showPreview(context);
  const pass = await afterSaving(context, allWork(folder), () =>
    tasks.runIn(folder, 'Making a pass', (project) => commands.sync.run(project, {})),
  );
  if (!pass || failed(pass)) return pass;
  logPass(log, pass);
  const [done, problems] = [pass.decisions.length, problemsIn(pass).length];
  showInStatusBar(
    `Sync: ${done > 0 ? plural(done, 'decision') : 'nothing to do'}${problems > 0 ? `, ${plural(problems, 'problem')}` : ''}`,
  );
  return pass;
});

export const previewSync = inFolder(showPreview);

async function showPreview(context: FolderContext): Promise<Result<PassView>> {
  const pass = await previewPass(context, 'Working out what a pass would do');
  if (!failed(pass)) await context.reports.show('sync preview', previewLines(pass));
  return pass;
}

export const refreshPulls: Command = async ({ workspace, tasks }, given) => {
  const folders = targetProjects(workspace, given).filter(hasForge);
  const passes = await Promise.all(folders.map((folder) => previewPass({ tasks, folder })));
  return passes.find(failed) ?? passes;
};

/** Makes a pass that changes nothing, and keeps its result for the Pull requests view. */
export function previewPass(
  { tasks, folder }: Pick<FolderContext, 'tasks' | 'folder'>,
  title = 'Reading the pull requests',
): Promise<Result<PassView>> {
  return tasks.runIn(folder, title, async (project) => {
    const pass = await readPulls(project);
    if (!failed(pass)) folder.conductor.previewed = pass;
    return pass;
  });
}

/** This command returns only when the conductor has stopped. */
export const conduct = inFolder(
  (context) => afterSaving(context, allWork(context.folder), () => runConductor(context)),
  {
    prefers: ({ conductor }) => conductor.state === 'off',
  },
);

async function runConductor({ folder, tasks, log }: FolderContext): Promise<unknown> {
  const { conductor } = folder;
  if (conductor.own)
    return failure(
      'busy',
      `This window is already conducting ${folder.name}.`,
      '"tflo: Stop Conducting" stops it.',
    );
  const controller = new AbortController();
  conductor.own = { controller, settings: folder.project?.settings };
  void folder.refresh();
  const onPass = (pass: PassView) => {
    logPass(log, pass);
    void folder.refresh();
  };
  const ended = await tasks
    .runQuietlyIn(folder, controller, (project) => commands.conduct.run(project, {}, { onPass }), {
      isConductor: true,
    })
    .finally(() => {
      conductor.own = undefined;
      void folder.refresh();
    });
  if (!failed(ended) && !controller.signal.aborted)
    showMessage('Warning', `The conductor has stopped. ${inEditorWords(ended.stopped)}`, {
      Conduct: () => runCommand('conduct', { folder: folder.path }),
    });
  return ended;
}

/** Stopping pauses the running jobs, and the next pass resumes them. */
export const stopConducting = inFolder(
  async ({ folder }) => {
    const { own } = folder.conductor;
    if (!own)
      return failure(
        'usage',
        `This window is not conducting ${folder.name}.`,
        'Stop the conductor where it was started.',
      );
    own.controller.abort();
    return folder.refresh();
  },
  { prefers: ({ conductor }) => conductor.state === 'here' },
);

function logPass(log: Log, pass: PassView): void {
  for (const decision of pass.decisions) log.info(decisionLines(decision).join(' '));
  for (const problem of problemsIn(pass)) log.warn(problem);
}
