// Says which file implements each of the extension's commands. A file is loaded when one of its commands first runs.
import type { Command } from './command.ts';

/** Each name is both an export of the file and a command's id. */
function from<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Command>>, names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, async () => (await load())[name]]));
}

/** The keys are the command ids in package.json, without `tflo.`. */
export const commandTable: Record<string, () => Promise<Command>> = {
  setup: async () => (await import('./setup/setup.ts')).setup,
  openSettings: async () => (await import('./setup/open-settings.ts')).openSettings,
  tour: async () => (await import('./setup/tour.ts')).tour,
  import: async () => (await import('./import-board.ts')).importBoard,
  ...from(() => import('./advance.ts'), ['implement', 'verify', 'createPr', 'resume', 'pause', 'abort']),
  ...from(() => import('./answer.ts'), ['answer']),
  ...from(() => import('./ask.ts'), ['ask']),
  ...from(() => import('./board.ts'), ['loopCards', 'moveToTop', 'moveToList', 'showMoreCards', 'refresh']),
  ...from(() => import('./checks.ts'), ['doctor', 'dryRun', 'prove', 'trust']),
  ...from(() => import('./conduct.ts'), ['sync', 'previewSync', 'refreshPulls', 'conduct', 'stopConducting']),
  ...from(() => import('./demo.ts'), ['demo']),
  ...from(() => import('./handoff.ts'), ['handoff', 'handoffReceive']),
  ...from(() => import('./loop.ts'), ['loop']),
  ...from(() => import('./open.ts'), ['openCard', 'openPullRequest', 'openWorktree', 'openTerminal']),
  ...from(() => import('./open-file.ts'), ['openFile', 'openDiff', 'openArtifact', 'openSummary']),
  ...from(() => import('./request.ts'), ['flow', 'skill']),
  ...from(() => import('./rework.ts'), ['rework']),
  ...from(() => import('./secrets.ts'), ['storeWebhook', 'forgetWebhook', 'forgetTokens']),
  ...from(() => import('./show.ts'), ['status', 'showLog', 'showOverview', 'showChannels', 'showOutput']),
  ...from(() => import('./start.ts'), ['start', 'startCard', 'startCardAs', 'triage', 'backfill']),
};
