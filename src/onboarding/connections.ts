// What the editor wants to know of a service before it relies on it.
import { forgeKind } from '../api/wiring/forges.ts';
import { openWebhook } from '../integrations/webhooks/webhook.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import type { BoardList } from '../model/ticket.ts';
import { checkForge } from '../runtime/preflight.ts';
import { withoutTraces } from './setup/without-traces.ts';

/** It asks git for the remote, and needs no token. */
export async function hasForge(project: Project): Promise<boolean> {
  const git = await withoutTraces(project, (adapters) => adapters.git());
  return forgeKind(project, failed(git) ? undefined : git.repository.remote) !== 'none';
}

/** Reads the repository's issues, whichever tracker the settings name. */
export function tryGitHubIssues(project: Project): Promise<Result<unknown>> {
  const { settings } = project;
  const { kind, board } = settings.tracker;
  const tracker = {
    ...settings.tracker,
    kind: 'github' as const,
    board: kind === 'github' ? board : undefined,
  };
  return withoutTraces({ ...project, settings: { ...settings, tracker } }, async (adapters) => {
    const issues = await adapters.tracker();
    return failed(issues) ? issues : issues.board();
  });
}

export function tryForge(project: Project): Promise<Result<unknown>> {
  return withoutTraces(project, async (adapters) => {
    const services = await adapters.services();
    return failed(services) ? services : checkForge(services);
  });
}

/** The open lists of a Trello board, whichever tracker the settings name. */
export function trelloLists(project: Project, board: string): Promise<Result<BoardList[]>> {
  return withoutTraces(project, async (adapters) => {
    const trello = await adapters.tracker(`trello:${board}`);
    const read = failed(trello) ? trello : await trello.board();
    return failed(read) ? read : read.lists.filter(({ archived }) => !archived);
  });
}

/** Nothing is sent to it. */
export function isWebhookAddress(address: string): boolean {
  return !failed(openWebhook('', address));
}
