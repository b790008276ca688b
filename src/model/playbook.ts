// A playbook is the list of steps that a ticket goes through. This is its compiled form, with every default
// filled in. The journal stores it, so a change here changes the stored format.
import * as z from 'zod';
import { tiers } from './ports/agent.ts';

export const complexities = ['simple', 'standard', 'complex'] as const;

/** The steps that tflo performs itself, without an agent. */
export const actions = ['story', 'deliver', 'approve', 'check-skill', 'test-skill'] as const;
export type Action = (typeof actions)[number];

/**
 * The conditions under which a step can be skipped. `unsound` is true while a skill's structure has faults,
 * and `checks-hold` is true until a check has failed at the gate.
 */
export const conditions = [...complexities, 'unsound', 'checks-hold'] as const;
export const stepTiers = [...tiers, 'by-complexity'] as const;
/** A step can be split by the brief's areas of code, or by the plan's independent groups of tasks. */
export const splitKinds = ['areas', 'groups'] as const;

const stepSchema = z.object({
  id: z.string(),
  /** The prefix of the step's lines in the log, as in `[Plan] 4 steps across 3 files`. */
  label: z.string(),
  role: z.string().optional(),
  action: z.enum(actions).optional(),
  /** The artifacts (files in the ticket's folder) to read. The step waits until they are produced. */
  reads: z.array(z.string()),
  produces: z.string().optional(),
  /** Whether the step may change the worktree. */
  writes: z.boolean(),
  /** The step is the gate's review, and runs only on a commit that passed the other rules. */
  judges: z.boolean().optional(),
  /** The step has one of the conductor's roles, and its answer is posted as a comment. */
  posts: z.boolean().optional(),
  tier: z.enum(stepTiers).optional(),
  /** The step is skipped if one of these conditions is true when it is due. */
  unless: z.array(z.enum(conditions)).optional(),
  /** If the ticket has several areas or groups, the step is split into a parallel part for each. */
  each: z.enum(splitKinds).optional(),
  /**
   * The earlier step to which this one's objection sends the work back, and how many times. After that a
   * person is asked, unless `goesOn` is set.
   */
  back: z.object({ to: z.string(), times: z.number(), goesOn: z.boolean().optional() }).optional(),
  /** The step may ask the user once what an ambiguous request means. */
  mayAsk: z.boolean().optional(),
});

export const playbookSchema = z.object({
  name: z.string(),
  /** How a run ends: with a pull request, with a proven local branch, or with a comment. */
  ending: z.enum(['pull-request', 'branch', 'comment']),
  steps: z.array(stepSchema),
  /** The id of the step that mends the change: after the gate fails, for new comments, and in a rework. */
  retryFrom: z.string(),
});

/** What earlier steps have found out, and later steps depend on. */
export const factsSchema = z.object({
  complexity: z.enum(complexities).optional(),
  areas: z.array(z.string()).optional(),
  groups: z.array(z.string()).optional(),
  /** The path of a document ticket's document, and of a skill's folder, relative to the project's folder. */
  document: z.string().optional(),
  skill: z.string().optional(),
  researchMode: z.enum(['base', 'deep']).optional(),
  /** The acceptance criteria of a story that a person edited before approving it. They replace the ticket's. */
  editedCriteria: z.array(z.string()).optional(),
  /** Further criteria, which comments and messages have asked for since the work began. */
  addedCriteria: z.array(z.string()).optional(),
  /** The skill's structure has faults. */
  isUnsound: z.boolean().optional(),
});

export type Step = z.infer<typeof stepSchema>;
export type Playbook = z.infer<typeof playbookSchema>;
export type Facts = z.infer<typeof factsSchema>;
