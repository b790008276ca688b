// The schemas of the messages between the extension and its panel. Each side validates what it receives. zod/mini
// keeps the panel small, and never calls `eval`, which the panel's content security policy forbids.
import * as z from 'zod/mini';
import { channels } from '../../model/channels.ts';
import type { Phase } from '../../model/state.ts';
import { maxNoteLength } from '../../model/text-limits.ts';

// The log. The extension keeps the journal, and the panel requests the rows near those that are visible.
const maxLogRows = 200;
export const maxFilterLength = 200;

const phases = ['idle', 'implementing', 'verifying', 'pr-ready', 'escalated'] as const satisfies Phase[];
const logKinds = ['problem', 'gate', 'step', 'person', 'routine', 'other'] as const;
const index = z.int().check(z.gte(0));

export const logFilter = z.object({
  text: z.string().check(z.maxLength(maxFilterLength)),
  only: z.enum(['all', ...logKinds, ...phases]),
});

const logRequest = z.object({
  filter: logFilter,
  /** An index into the matching lines. Without it the panel gets the last lines, also as the journal grows. */
  from: z.optional(index),
  count: index.check(z.lte(maxLogRows)),
});

const logRow = z.object({
  seq: z.number(),
  at: z.string(),
  kind: z.enum(logKinds),
  from: z.enum(phases),
  to: z.enum(phases),
  message: z.string(),
});

export const logWindow = z.object({
  filter: logFilter,
  total: index,
  matched: index,
  from: index,
  rows: z.array(logRow),
  /** Why the journal cannot be read. */
  problem: z.optional(z.string()),
});

export type LogFilter = z.infer<typeof logFilter>;
export type LogRequest = z.infer<typeof logRequest>;
export type LogRow = z.infer<typeof logRow>;
export type LogWindow = z.infer<typeof logWindow>;

// The Overview page.
const overviewTarget = z.object({ folder: z.string(), page: z.literal('overview') });

/** `value` is absent if the amount is unknown. `isFloor` means that it is only a lower bound. */
const amount = z.object({ value: z.optional(z.number()), text: z.string(), isFloor: z.boolean() });

const share = z.object({ label: z.string(), count: z.number(), tone: z.enum(['good', 'plain', 'bad']) });

const overviewRow = z.object({
  id: z.string(),
  tag: z.string(),
  title: z.string(),
  /** Whether the panel can open the ticket. It loads only the recent ones. */
  isRecent: z.boolean(),
  outcome: z.string(),
  attempts: z.number(),
  time: amount,
  cost: amount,
});

export const overview = z.object({
  target: overviewTarget,
  project: z.string(),
  scope: z.string(),
  figures: z.array(z.object({ label: z.string(), value: z.string(), note: z.string() })),
  outcomes: z.array(share),
  attempts: z.array(share),
  /** Newest first. */
  rows: z.array(overviewRow),
});

export type Amount = z.infer<typeof amount>;
export type Share = z.infer<typeof share>;
export type OverviewRow = z.infer<typeof overviewRow>;
export type PanelOverview = z.infer<typeof overview>;

// The Proof section of a ticket's page.
const codeLocation = z.object({ file: z.string(), line: z.optional(z.int()) });

const proofStatus = z.enum(['passed', 'failed', 'excepted', 'not-shown', 'noted']);

const proofItem = z.object({
  status: proofStatus,
  text: z.string(),
  note: z.optional(z.string()),
  place: z.optional(codeLocation),
  output: z.optional(z.string()),
  outputLabel: z.optional(z.string()),
});

const rule = z.object({
  name: z.string(),
  status: proofStatus,
  summary: z.string(),
  runs: z.array(z.object({ command: z.string(), result: z.string() })),
  findings: z.array(proofItem),
});

export const proof = z.object({
  pass: z.boolean(),
  /** The work has continued since this proof, so the verdict is about older code. */
  isPast: z.boolean(),
  verdict: z.string(),
  about: z.string(),
  /** `ran` holds the rules that tflo checked itself, and `judged` those that are a model's opinion. */
  ran: z.array(rule),
  judged: z.array(rule),
  /** The rules that could not be applied. Rules with the same reason share a line. */
  unshown: z.array(rule),
  criteria: z.array(proofItem),
  exceptions: z.array(proofItem),
  /** The tests that fail without the change and pass with it. */
  redToGreen: z.array(proofItem),
  challenges: z.array(proofItem),
  /** Changes whenever the screenshots do, which the page asks for separately. Absent if none differ. */
  screenshotsKey: z.optional(z.string()),
  /** Things that are worth a reviewer's look, but block nothing. */
  pointers: z.array(proofItem),
});

export type Place = z.infer<typeof codeLocation>;
export type ProofItem = z.infer<typeof proofItem>;
export type ProofRule = z.infer<typeof rule>;
export type PanelProof = z.infer<typeof proof>;

export { maxNoteLength };

// A ticket's page.
const target = z.object({ folder: z.string(), id: z.string() });

/** Each is also a command's id. */
const action = z.enum([
  'answer',
  'resume',
  'implement',
  'verify',
  'createPr',
  'pause',
  'rework',
  'openPullRequest',
  'openSummary',
  'openWorktree',
  'openCard',
  'abort',
]);

const question = z.object({
  /** Identifies the question. The panel sends it back with the answer. */
  key: z.string(),
  question: z.string(),
  why: z.string(),
  confidence: z.enum(['low', 'medium', 'high']),
  options: z.array(
    z.object({ id: z.string(), label: z.string(), recommended: z.boolean(), needsNote: z.boolean() }),
  ),
  /** The command that failed. `ending` completes a sentence that begins with it. */
  ran: z.optional(z.object({ command: z.string(), ending: z.string(), output: z.string() })),
});

/** The artifact to approve, or the closing summary. The first section may have no heading. */
const document = z.object({
  name: z.string(),
  sections: z.array(z.object({ heading: z.string(), text: z.string() })),
});

const phaseBox = z.object({
  label: z.string(),
  status: z.enum(['ahead', 'running', 'held', 'failed', 'skipped', 'done']),
  detail: z.string(),
});

/** The retry or the escalation path in the diagram. `live` means that the ticket is on it now. */
const diagramPath = z.object({ status: z.enum(['unused', 'taken', 'live']), label: z.string() });

const step = z.object({
  label: z.string(),
  status: z.enum(['waiting', 'running', 'interrupted', 'done', 'skipped']),
  summary: z.string(),
  spent: z.string(),
});

const ticket = z.object({
  target,
  /** `#42`, or `flow-1`. */
  tag: z.string(),
  title: z.string(),
  type: z.string(),
  /** Empty for a conductor's job. */
  branch: z.string(),
  base: z.string(),
  state: z.string(),
  /** Chooses the page's icon and colour. */
  mood: z.enum(['running', 'asking', 'offline', 'waiting', 'held', 'failed', 'done']),
  /** The cost so far, if any is known. */
  cost: z.optional(z.string()),
  advice: z.optional(z.string()),
  stages: z.array(phaseBox),
  /** The path from Verify back to Implement. A conductor's job has no gate, and so no such path. */
  retry: z.optional(diagramPath),
  /** Absent once the ticket has ended. */
  escalation: z.optional(diagramPath),
  steps: z.array(step),
  proof: z.optional(proof),
  actions: z.array(action),
  question: z.optional(question),
  document: z.optional(document),
  /** The names that the panel may ask to open. */
  artifacts: z.array(z.string()),
});

/** Oldest first. */
const activity = z.array(z.object({ at: z.string(), text: z.string() }));
/** Each picture is a `data:` address. */
const screenshots = z.array(
  z.object({ label: z.string(), before: z.optional(z.string()), after: z.string() }),
);

// The Channels page.
const channel = z.enum(channels);
const feedTarget = z.object({ folder: z.string(), channel });

/** Each is also a command's id. */
const conductorAction = z.enum(['conduct', 'stopConducting']);

const feedMessage = z.object({
  key: z.string(),
  at: z.string(),
  text: z.string(),
  isEscalation: z.boolean(),
  /** The host that its link leads to. The URL itself stays in the extension. */
  site: z.optional(z.string()),
});

const feed = z.object({
  target: feedTarget,
  project: z.string(),
  /** The conductor's state. */
  state: z.string(),
  notes: z.array(z.string()),
  action: z.optional(conductorAction),
  /** `escalations` counts only the last day's, or a tab would be marked for ever. */
  tabs: z.array(z.object({ channel, count: z.number(), escalations: z.number() })),
  /** Oldest first. */
  messages: z.array(feedMessage),
});

const pageTarget = z.union([target, feedTarget, overviewTarget]);

/** The tickets and folders that the panel can show. */
const menu = z.object({
  tickets: z.array(z.object({ target, name: z.string(), label: z.string(), isAsking: z.boolean() })),
  folders: z.array(z.object({ path: z.string(), name: z.string() })),
});

/** Each is also a command's id. */
const starterCommand = z.enum(['start', 'setup', 'demo']);

const blankPage = z.object({
  type: z.literal('nothing'),
  title: z.string(),
  message: z.string(),
  /** The buttons to offer. There are none when the page reports a problem. */
  offers: z.array(starterCommand),
});

export const toPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ticket'), ticket }),
  z.object({ type: z.literal('feed'), feed }),
  z.object({ type: z.literal('overview'), overview }),
  blankPage,
  z.object({ type: z.literal('loading') }),
  z.object({ type: z.literal('menu'), menu, target: z.optional(pageTarget) }),
  z.object({ type: z.literal('activity'), target, activity }),
  z.object({ type: z.literal('screenshots'), target, screenshots }),
  z.object({ type: z.literal('log'), target, window: logWindow }),
  /** The Answer command has finished. If the question is still open, it can be answered again. */
  z.object({ type: z.literal('answer-handled') }),
]);

export const fromPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('ticket-action'), target, action }),
  z.object({ type: z.literal('open-artifact'), target, name: z.string() }),
  z.object({ type: z.literal('open-place'), target, place: codeLocation }),
  z.object({ type: z.literal('read-activity'), target }),
  z.object({ type: z.literal('read-screenshots'), target }),
  z.object({ type: z.literal('read-log'), target, request: logRequest }),
  /** Without a target, the first ticket is shown. */
  z.object({ type: z.literal('show'), target: z.optional(pageTarget) }),
  z.object({ type: z.literal('begin'), command: starterCommand }),
  z.object({ type: z.literal('open-link'), target: feedTarget, key: z.string() }),
  z.object({ type: z.literal('conduct'), folder: z.string(), action: conductorAction }),
  z.object({
    type: z.literal('answer'),
    target,
    question: z.string(),
    option: z.string(),
    note: z.string().check(z.maxLength(maxNoteLength)),
  }),
]);

/** What the editor stores for the panel while it is hidden, and across a reload. */
export const panelStateSchema = z.object({
  target: z.optional(pageTarget),
  /** The ticket that the Tickets tab returns to. */
  ticket: z.optional(target),
  filter: z.optional(z.object({ key: z.string(), value: logFilter })),
  draft: z.optional(z.object({ key: z.string(), option: z.string(), note: z.string() })),
});

export type ToPanel = z.infer<typeof toPanelSchema>;
export type FromPanel = z.infer<typeof fromPanelSchema>;
export type PanelState = z.infer<typeof panelStateSchema>;
export type PanelTicket = z.infer<typeof ticket>;
export type PanelFeed = z.infer<typeof feed>;
export type FeedTarget = z.infer<typeof feedTarget>;
export type PanelQuestion = z.infer<typeof question>;
export type PanelDocument = z.infer<typeof document>;
export type PhaseBox = z.infer<typeof phaseBox>;
export type TicketAction = z.infer<typeof action>;
export type PanelPath = z.infer<typeof diagramPath>;
export type PanelStep = z.infer<typeof step>;
export type PanelScreenshots = z.infer<typeof screenshots>;
export type PanelActivity = z.infer<typeof activity>;
export type PanelMenu = z.infer<typeof menu>;
export type PanelBlank = z.infer<typeof blankPage>;
export type PageTarget = z.infer<typeof pageTarget>;
export type TicketTarget = z.infer<typeof target>;
