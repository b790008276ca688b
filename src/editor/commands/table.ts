// Says which file implements each of the extension's commands. A file is loaded when one of its commands first runs.
import type { Command } from './command.ts';

/** Each name is both an export of the file and a command's id. */
function from<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Command>>, names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, async () => (await load())[name]]));
}

/** The keys are the command ids in package.json, without `tflo.`. In an id, "card" means a ticket. */
export const commandTable: Record<string, () => Promise<Command>> = {
  import: async () => (await import('./board.ts')).importBoard,
  ...from(() => import('./advance.ts'), ['implement', 'verify', 'createPr', 'resume', 'pause', 'abort']),
  ...from(() => import('./answer.ts'), ['answer']),
  ...from(() => import('./board.ts'), ['loopCards', 'moveToTop', 'moveToList', 'showMoreCards', 'refresh']),
  ...from(() => import('./checks.ts'), ['doctor', 'dryRun', 'prove', 'trust']),
  ...from(() => import('./conduct.ts'), ['sync', 'previewSync', 'conduct', 'stopConducting']),
  ...from(() => import('./conduct.ts'), ['refreshPulls', 'rework']),
  ...from(() => import('./demo.ts'), ['demo', 'tour']),
  ...from(() => import('./handoff.ts'), ['handoff', 'handoffReceive']),
  ...from(() => import('./open.ts'), ['openCard', 'openPullRequest', 'openWorktree', 'openTerminal']),
  ...from(() => import('./open.ts'), ['openFile', 'openDiff', 'openArtifact', 'openSummary']),
  ...from(() => import('./request.ts'), ['flow', 'skill', 'ask']),
  ...from(() => import('./secrets.ts'), ['storeWebhook', 'forgetWebhook', 'forgetTokens']),
  ...from(() => import('./setup/setup.ts'), ['setup']),
  ...from(() => import('./show.ts'), ['status', 'showLog', 'showOverview', 'showChannels', 'showOutput']),
  ...from(() => import('./show.ts'), ['openSettings']),
  ...from(() => import('./start.ts'), ['start', 'startCard', 'startCardAs', 'triage', 'backfill', 'loop']),
  ...from(() => import('./start.ts'), ['startWithApproval']),
  ...from(() => import('./steer.ts'), ['tell', 'takeOver', 'openConversation', 'followUp', 'diff']),
};
