import type { Hosts } from '../hosts.ts';
import type { Jobs } from '../jobs.ts';
import type { Log } from '../log.ts';
import type { Panel } from '../panel/panel.ts';
import type { Tokens } from '../tokens.ts';
import type { Reports } from '../views/reports.ts';
import type { Boards } from '../workspace/boards.ts';
import type { Proofs } from '../workspace/proofs.ts';
import type { Target } from '../workspace/target.ts';
import type { UnsavedEdits } from '../workspace/unsaved-edits.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The parts of the extension that a command may use. */
export interface Editor {
  workspace: Workspace;
  boards: Boards;
  jobs: Jobs;
  panel: Panel;
  reports: Reports;
  proofs: Proofs;
  unsavedEdits: UnsavedEdits;
  hosts: Hosts;
  tokens: Tokens;
  log: Log;
}

/** What a caller gave: the ticket or folder first, then the answers to what the command would ask. */
export interface Given extends Partial<Target> {
  options: Record<string, unknown>;
}

/** A failure that it returns is shown. Its caller gets the result, or undefined if the person backed out. */
export type Command = (editor: Editor, given: Given) => Promise<unknown>;

export function textOption({ options }: Given, name: string): string | undefined {
  const value = options[name];
  return typeof value === 'string' ? value : undefined;
}
