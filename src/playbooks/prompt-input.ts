import type { Finding } from '../model/proof.ts';
import type { Settings } from '../model/settings.ts';
import type { Ticket, TicketType } from '../model/ticket.ts';
import type { Role } from './roles/role.ts';

export interface PromptInput {
  role: Role;
  /** What the repository adds to the role's instructions, or puts in their place. */
  own?: { text: string; replaces: boolean };
  /** What tflo itself knows of this run, such as where to write. No outside text belongs here. */
  briefing?: readonly string[];
  /** The area or the tasks of a step that is done in parts. */
  part?: string;
  ticket: Pick<Ticket, 'title' | 'labels' | 'description' | 'criteria' | 'comments'>;
  /** Absent for a skill. */
  type?: TicketType;
  /** Where each downloaded attachment lies, or why it was not fetched. */
  attachments?: readonly string[];
  artifacts: readonly { name: string; text: string }[];
  /** What earlier tickets have taught. */
  memory?: readonly { name: string; text: string }[];
  settings: Pick<Settings, 'checks' | 'build' | 'services'>;
  attempt: number;
  /** In a rework: what reviewers and CI have said, and whether this role is to reply. */
  feedback?: { text: string; replies: boolean };
  /** Why the gate refused the last commit. */
  findings?: readonly Finding[];
  /** Why a later step sent the work back. */
  objection?: string;
  /** What this role answered before. */
  earlierAnswer?: string;
  notes?: readonly string[];
  /** Those that came after the claim. `isForComments` says that the change was finished, and this run is for them. */
  newComments?: { comments: Ticket['comments']; isJudging?: boolean; isForComments?: boolean };
  /** Files that a person has edited in the worktree. */
  handEdits?: readonly string[];
  wasInterrupted?: boolean;
  /** The ticket's latest, for a step that was interrupted. */
  handoff?: string;
  repair?: { problem: string; reply: string };
}
