// A role is what an agent is asked to be in one step: its instructions, the schema of its answer, and what
// tflo does with that answer. table.ts lists the roles.
import * as z from 'zod';
import type { Facts } from '../../model/playbook.ts';
import type { Exception } from '../../model/proof.ts';
import type { TicketType } from '../../model/ticket.ts';

/** A list in an answer. If the agent leaves it out, it is empty. */
export const listOf = <T extends z.ZodType>(item: T, meaning: string) =>
  z.array(item).default([]).describe(meaning);
export const nonEmptyText = z.string().trim().min(1);

function asText(item: unknown): unknown {
  if (typeof item !== 'object' || item === null) return item;
  const texts = Object.entries(item).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return texts.join('; ');
}

/** A list that is only passed on as text, so it can also accept a single item, or objects. */
export const lenientTextList = (meaning: string) =>
  z
    .preprocess((given) => (given === undefined ? given : [given].flat().map(asText)), z.array(z.string()))
    .describe(meaning);

/** The fields that every role's answer has. */
export const commonAnswer = z.object({
  status: z.enum(['done', 'ambiguous', 'impossible']),
  summary: nonEmptyText.describe(
    'As your instructions describe it. If the status is not "done": what is missing or in the way.',
  ),
  assumptions: listOf(
    z.string(),
    'Readings that you chose where the ticket left room. Its author sees them.',
  ),
  learnings: listOf(z.string(), 'Lasting facts about this repository.'),
});

export type CommonAnswer = z.infer<typeof commonAnswer>;

/** What the agent that made the change says about it, for the commit, the pull request and the gate. */
export interface ChangeDescription {
  /** One line. If it is absent, the ticket's title is used. */
  summary?: string;
  details?: string;
  howToCheck?: string[];
  risk?: string;
  remaining?: string[];
  exceptions?: Exception[];
  /** Pages to take screenshots of, besides those in the settings. */
  pages?: string[];
}

export interface Role<Answer extends CommonAnswer = CommonAnswer> {
  instructions: string;
  /** Extra instructions for each type of ticket. */
  byType?: Partial<Record<TicketType, string>>;
  schema: z.ZodType<Answer>;
  /** Its prompt lists the commands that the gate runs. */
  seesChecks?: boolean;
  /** It plans, writes or judges tests, so it is told what to do with work that no test can show. */
  dealsWithTests?: boolean;
  /** The role needs to open web pages. */
  browses?: boolean;
  /** The role's answers stay out of the journal and the log, which other people may read. */
  isConfidential?: boolean;
  /** The step's last line in the log. */
  headline(answer: Answer): string;
  /** Renders the step's artifact. A read-only role cannot write the file itself. */
  artifact?(answer: Answer): string;
  facts?(answer: Answer): Facts;
  /** Why the work must be sent back, if it must. */
  objection?(answer: Answer): string | undefined;
  describeChange?(answer: Answer): ChangeDescription;
}
