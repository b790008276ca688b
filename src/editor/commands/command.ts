// What every editor command receives, and how it reads the options that its caller passed.
import type * as z from 'zod';
import { failure, type Result } from '../../model/failure.ts';
import type { Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import type { Panel } from '../panel/panel.ts';
import type { Tasks } from '../tasks.ts';
import type { Tokens } from '../tokens.ts';
import type { Reports } from '../views/reports.ts';
import type { Boards } from '../workspace/boards.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Proofs } from '../workspace/proofs.ts';
import type { Target } from '../workspace/target.ts';
import type { UnsavedEdits } from '../workspace/unsaved-edits.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The parts of the extension that a command may use. */
export interface Editor {
  workspace: Workspace;
  boards: Boards;
  tasks: Tasks;
  panel: Panel;
  reports: Reports;
  proofs: Proofs;
  unsavedEdits: UnsavedEdits;
  hosts: Hosts;
  tokens: Tokens;
  log: Log;
}

/** A command's arguments: the ticket or folder, and options that answer what the command would otherwise ask. */
export interface CommandArgs extends Partial<Target> {
  options: Record<string, unknown>;
}

/** register.ts shows a failure that a command returns. A command returns undefined if the user cancelled. */
export type Command = (editor: Editor, given: CommandArgs) => Promise<unknown>;

/** What a command works with once its folder is known. */
export interface FolderContext extends Editor {
  folder: Folder;
  given: CommandArgs;
}

/** Checks the options against a row of api/commands.ts. Every field is optional, as the editor asks for the rest. */
export function readInput<Input>(
  command: { input: z.ZodType<Input> & z.ZodObject },
  { id, options }: CommandArgs,
): Result<Partial<Input>> {
  const { data, error } = command.input.partial().safeParse({ ...options, id });
  const issue = error?.issues[0];
  return issue
    ? failure(
        'usage',
        `The option "${issue.path.join('.')}" is wrong: ${issue.message}`,
        'Correct it where the command is called, such as in a key binding.',
      )
    : (data as Partial<Input>);
}

export function textOption({ options }: CommandArgs, name: string): string | undefined {
  const value = options[name];
  return typeof value === 'string' ? value : undefined;
}
