import type { ConflictedFile } from '../model/conflict.ts';
import type { Challenge, Finding } from '../model/proof.ts';
import type { Settings } from '../model/settings.ts';
import type { Ticket, TicketType } from '../model/ticket.ts';
import type { Role } from './roles/role.ts';

/** Everything that can go into the prompt for one run of a step. */
export interface PromptInput {
  role: Role;
  /** The step is one turn of a conversation in which the agent plays several roles. */
  takesTurns?: boolean;
  /** The project's own instructions for the role, which add to the built-in ones or replace them. */
  own?: { text: string; replaces: boolean };
  /** tflo's notes for this run, such as where to write. They must hold no outside text. */
  briefing?: readonly string[];
  /** The area or the tasks of this part, if the step was split. */
  part?: string;
  ticket: Pick<Ticket, 'title' | 'labels' | 'description' | 'criteria' | 'comments'>;
  /** Absent for a skill. */
  type?: TicketType;
  /** The path of each downloaded attachment, or why it was not fetched. */
  attachments?: readonly string[];
  artifacts: readonly { name: string; text: string }[];
  /** Notes from earlier tickets. */
  memory?: readonly { name: string; text: string }[];
  settings: Pick<Settings, 'checks' | 'build' | 'services' | 'preview'>;
  attempt: number;
  /** In a rework: what reviewers and CI have said, and whether this role is to reply. `whole` is uncut. */
  feedback?: { text: string; whole?: string; replies: boolean };
  /** The whole list of acceptance criteria, if it is no longer the one in the ticket or the brief. */
  changedCriteria?: readonly string[];
  /** The files in which the base, which tflo has just merged in, conflicts with the change. */
  conflict?: { files: readonly ConflictedFile[] };
  /** Why the gate refused the last commit. */
  findings?: readonly Finding[];
  /** The reviewers' tests that failed. `file` is from the working folder, and `copy` is a file that holds the test. */
  counterexamples?: readonly (Challenge & { copy: string })[];
  /** Why a later step sent the work back. */
  objection?: string;
  /** What this role answered before. */
  earlierAnswer?: string;
  notes?: readonly string[];
  /**
   * The comments and messages that no step has acted on. `isJudging` means that the step is the gate's reviewer,
   * `isMending` that it is the one to act on them, and `isForComments` that it runs again only for them.
   */
  newComments?: {
    comments: Ticket['comments'];
    isJudging?: boolean;
    isMending?: boolean;
    isForComments?: boolean;
  };
  /** Files that a person has edited in the worktree. */
  handEdits?: readonly string[];
  wasInterrupted?: boolean;
  /** The ticket's latest handoff, for a step that was interrupted. */
  handoff?: string;
  /** What was wrong with the agent's last reply, which it must now correct. */
  repair?: { problem: string; reply: string };
}
