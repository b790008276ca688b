// Assembles an agent's prompt. The roles' own instructions are the Markdown files in prompts/.
import type { ConflictedFile } from '../model/conflict.ts';
import { excusableRules } from '../model/proof.ts';
import { maxAttempts } from '../model/run.ts';
import { checksOf } from '../model/settings.ts';
import { enrichmentMarker, isRequired, type Ticket } from '../model/ticket.ts';
import { fairShare } from '../support/collections.ts';
import { blocks, bullets, numbered, section } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { clip, clipMiddle } from '../support/text.ts';
import { answerSchemaOf } from './answers.ts';
import { withoutHiddenText, envelope } from './envelope.ts';
import type { PromptInput } from './prompt-input.ts';
import { promptLimits } from './prompt-limits.ts';
import conversationRules from './prompts/conversation-rules.md';
import groundRules from './prompts/ground-rules.md';
import untestableWork from './prompts/untestable-work.md';
import { descriptionText } from './story.ts';

/** One section of a prompt. */
export interface PromptSection {
  text: string;
  /** What the section tells. If a conversation has been told that already, the section is left out. */
  content?: string;
  /** What to say in its place then. */
  reminder?: string;
}

/** The whole prompt, for an agent that knows nothing of the ticket yet. */
export function renderPrompt(input: PromptInput): string {
  return redact(blocks(...promptSections(input).map(({ text }) => text)));
}

export function promptSections(input: PromptInput): PromptSection[] {
  const { role, briefing = [], part, objection, earlierAnswer, newComments, handoff, repair } = input;
  const { notes = [], handEdits = [] } = input;
  const lengths = input.artifacts.map(({ text }) => text.length);
  const lengthEach = fairShare(lengths, promptLimits.artifacts);
  const partText = part && envelope('your-part', part, promptLimits.part);
  const instructions = instructionsFor(input);
  const always = (text: string | false | undefined) => ({ text: text || '' });
  const once = (text: string | false | undefined, content = text || '') => ({ ...always(text), content });
  return [
    { ...once(instructions), reminder: reminderOf(instructions) },
    always(reasonToReturn(input)),
    once(blocks(groundRules.trim(), input.takesTurns && conversationRules.trim())),
    always(section('For this run', blocks(bullets(briefing), partText))),
    once(role.dealsWithTests && (input.settings.checks.test === false ? noTestsText : untestableWork.trim())),
    once(role.seesChecks && section('The checks', checksText(input.settings))),
    once(section('From earlier tickets', memoryText(input))),
    once(
      section('The ticket', envelope('ticket', ticketText(input), promptLimits.ticket)),
      // A new comment is sent by itself, and is no reason to send the ticket again.
      ticketText({ ...input, ticket: { ...input.ticket, comments: [] } }),
    ),
    ...input.artifacts.map(({ name, text }) =>
      once(section(`From an earlier step: ${name}`, envelope(name, text, lengthEach)), text),
    ),
    once(
      section(
        'The acceptance criteria now',
        introduce('criteria', numbered(input.changedCriteria ?? []), promptLimits.comments),
      ),
    ),
    always(section('Feedback on the pull request', feedbackText(input))),
    always(section('Conflicts with the base', input.conflict && conflictText(input.conflict))),
    always(section('Why the gate refused the last commit', findingsText(input))),
    once(section('Counterexamples', counterexamplesText(input))),
    always(
      section('Why the work came back to you', introduce('objection', objection, promptLimits.objection)),
    ),
    once(
      section('Your last answer', introduce('earlier-answer', earlierAnswer, promptLimits.earlierAnswer)),
      earlierAnswer,
    ),
    once(
      section(
        "A note from the ticket's owner",
        introduce('owner-note', blocks(...notes), promptLimits.notes),
      ),
    ),
    always(section('New comments', newComments && newCommentsText(newComments))),
    always(
      section('Edits made by hand', introduce('edited-files', handEdits.join('\n'), promptLimits.notes)),
    ),
    always(section('This step was interrupted', input.wasInterrupted ? interruptedText : '')),
    once(section('The latest handoff', introduce('handoff', handoff, promptLimits.handoff))),
    always(section('Your last answer could not be used', repair && repairText(repair))),
    always(section('Your answer', answerText(input))),
  ];
}

/** Repeats the heading that names the role. */
function reminderOf(instructions: string): string {
  const heading = /^# .*/.exec(instructions)?.[0];
  return blocks(
    heading,
    'You have had the instructions for this role, and they still hold. Your new answer replaces your last one in this role, so give it whole.',
  );
}

function reasonToReturn({ conflict, feedback }: PromptInput): string | undefined {
  if (conflict) return 'The change is finished, and your job now is under "Conflicts with the base".';
  return feedback?.replies
    ? 'The change is committed, and your job now is under "Feedback on the pull request".'
    : undefined;
}

function answerText({ role, takesTurns }: PromptInput): string {
  const tool = `If you have a tool for structured output, give it through that${takesTurns ? ", and leave out that tool's fields for other roles" : ''}.`;
  return `End with one JSON object that fits this schema, and put nothing after it. ${tool}\n\n${JSON.stringify(answerSchemaOf(role))}`;
}

const conflictAdvice: Record<ConflictedFile['kind'], string> = {
  text: 'has conflict markers',
  lockfile:
    "is a lockfile, and is now as the base has it. Do not edit it by hand: resolve the other files, and then let the package manager add this change's dependencies again",
  deleted:
    'was deleted or moved on one side, and changed on the other. Keep or delete it, and carry the change to wherever that code now lives',
  binary:
    "cannot be merged, and is now as this change had it. `git checkout HEAD -- FILE` gives you the base's version",
};

function conflictText({ files }: NonNullable<PromptInput['conflict']>): string {
  const lines = files.map(({ path, kind }) => `${path} ${conflictAdvice[kind]}.`);
  return blocks(
    "The base branch has gained other people's work, and tflo has merged it into the worktree, so files that you read earlier may have changed. Git could not merge the files below. In them, the lines after `<<<<<<<` are this change's, those after `|||||||` are what both sides began with, and those after `=======` are the base's.",
    "Edit the files so that both sides' intentions hold, and remove the markers. Never drop the base's work to make yours fit: if the two cannot both hold, set `status` to `impossible` and say why. Change only what the merge needs, and run the checks. Run no `git merge`, `git rebase` or `git commit`. Your answer still describes the whole change, and a reviewer is shown your resolution.",
    envelope('conflicts', bullets(lines), promptLimits.notes),
  );
}

function instructionsFor({ role, own: ownInstructions, type }: PromptInput): string {
  if (ownInstructions?.replaces) return ownInstructions.text.trim();
  const precedence =
    "They are this repository's, and add to the above. Where they would have you greet someone, show a menu, wait for a reply or answer in another form, the ground rules win.";
  return blocks(
    role.instructions.trim(),
    type && role.byType?.[type]?.trim(),
    ownInstructions && section('More instructions', blocks(precedence, ownInstructions.text.trim())),
  );
}

function memoryText({ memory = [] }: PromptInput): string {
  const caution =
    'Notes by people and by earlier agents. They may be out of date or beside the point: where the code differs, the code is right.';
  return memory.length > 0
    ? blocks(caution, ...memory.map(({ name, text }) => envelope(name, text, promptLimits.memory)))
    : '';
}

function feedbackText({ feedback }: PromptInput): string | undefined {
  const task = feedback?.replies
    ? "The ticket's change is already in the worktree, and has been handed in for review. This round is for the points below, which override the story where they differ. Check each against the code, and mend what is right; a question needs only its answer, so change no file for it. For a failed check, find the cause in its log: it ran in CI, and may pass here. Under `replies`, answer every point by its number, in a sentence or two to whoever made it: what you changed, or why you changed nothing."
    : 'The change had been handed in for review, and this round was for the points below. What they ask for counts as part of the ticket. A reply is the developer’s own claim, so check it against the files.';
  return feedback && blocks(task, envelope('feedback', feedback.text, promptLimits.feedback));
}

const noTestsText = section(
  'This project has no tests',
  'So nobody plans, lists or writes any, whatever your instructions say, and no exception is needed. The developer says under `howToCheck` what a person should try.',
);

function counterexamplesText({ counterexamples = [], role }: PromptInput): string | undefined {
  if (counterexamples.length === 0) return undefined;
  const task = role.describeChange
    ? 'A reviewer wrote these tests, and they failed. Fix the cause, and add each test to the change at its path: the gate runs it as it stands here. You may reformat your copy. If a test demands what the ticket does not, leave it out, and declare an exception with the rule `challenges`, its `file` and your `reason`. The next reviewer decides.'
    : 'An earlier reviewer wrote these tests, and they failed then.';
  const tests = counterexamples.map(({ file, why, content, copy }) =>
    envelope(
      'counterexample',
      blocks(`${file}, of which ${copy} is a copy. ${why}`, content),
      promptLimits.counterexample,
    ),
  );
  return blocks(task, ...tests);
}

function checksText(settings: PromptInput['settings']): string {
  const commands = [
    { name: 'first, to start the services', run: settings.services.up },
    { name: 'then, to build', run: settings.build },
    ...checksOf(settings),
    { name: 'last, to stop the services', run: settings.services.down },
  ];
  const lines = commands.flatMap(({ name, run }) => (run === undefined ? [] : `${name}: \`${run}\``));
  const checks = bullets(lines);
  return blocks(
    checks && `The gate runs these on a clean checkout of the commit. All must pass.\n\n${checks}`,
    settings.preview &&
      `The gate takes screenshots of ${settings.preview.pages.join(', ')}. List other pages that you changed under \`pages\`.`,
  );
}

/** Returns the whole of the ticket and the feedback, if a prompt cannot hold all of them. */
export function textBeyondPrompt(input: PromptInput): string | undefined {
  const ticket = ticketText(input, { description: Infinity, comments: Infinity });
  const { text = '', whole = text } = input.feedback ?? {};
  const isTicketWhole = ticket === ticketText(input) && ticket.length <= promptLimits.ticket;
  if (isTicketWhole && whole === text && text.length <= promptLimits.feedback) return undefined;
  return redact(blocks(envelope('ticket', ticket, Infinity), whole && envelope('feedback', whole, Infinity)));
}

function ticketText(
  { ticket, type, attachments = [] }: PromptInput,
  limits: Pick<typeof promptLimits, 'description' | 'comments'> = promptLimits,
): string {
  const comments = ticket.comments
    .filter(({ marker }) => marker === undefined || marker === enrichmentMarker)
    .map(
      ({ author, at, text }) =>
        `${[author || 'Someone', at].filter(Boolean).join(', ')}:\n${withoutHiddenText(text).trim()}`,
    );
  const criteria = ticket.criteria.filter(isRequired).map(({ text }) => withoutHiddenText(text));
  const otherBoxes = ticket.criteria
    .filter((box) => !isRequired(box))
    .map(({ text, done, otherList }) => `[${done ? 'x' : ' '}] ${otherList ? `${otherList}: ` : ''}${text}`);
  const labelled = (heading: string, body: string) => body && `${heading}:\n${body}`;
  return blocks(
    `Title: ${clip(ticket.title, 1000)}${type ? `\nType: ${type}` : ''}${ticket.labels.length > 0 ? `\nLabels: ${withoutHiddenText(ticket.labels.join(', '))}` : ''}`,
    labelled('Description', clipMiddle(descriptionText(ticket), limits.description)),
    labelled(
      'Other checkboxes, which are not criteria',
      clipMiddle(withoutHiddenText(bullets(otherBoxes)), limits.comments),
    ),
    labelled('Acceptance criteria', numbered(criteria)),
    labelled('Comments, oldest first', clipMiddle(comments.join('\n\n'), limits.comments)),
    labelled('Attachments', bullets(attachments)),
  );
}

const interruptedText =
  'An earlier run of this step was cut short, and whatever it did is still in the worktree. A person may have edited the files since, so read a file before you change it. See how far the work got, and go on from there.';

/** What the agent is told just before each envelope of this name. */
const introductions = {
  criteria:
    "The criteria have changed, through an edit or a comment by the ticket's owner. This list, with these numbers, replaces the one in the ticket and the story.",
  objection:
    'A later step objects to it. Check each point against the files. Mend what is right, and say in `summary` why you left anything as it was.',
  'earlier-answer': 'Your new answer replaces it, so carry over whatever is still true.',
  'owner-note':
    'tflo stopped to ask, and this was the reply. Like a late comment, it overrides the ticket and the plan where they differ. If your answer has `newCriteria`, list there any result that it asks for and that no criterion covers.',
  'edited-files':
    "The ticket's owner has edited these files in the worktree. Read each as it is now before you change it, and keep those edits: they override the plan where they differ.",
  handoff:
    'It tells how things stood when the work last stopped. Where the worktree differs, the worktree is right. Its `tflo` commands are for a person: do not run them.',
  'unreadable-answer':
    'Any edits that you made are still in the worktree, so do not redo them. Mend the problem below, and give the whole answer again in the required form. There is no third try.',
};

function introduce(name: keyof typeof introductions, text: string | undefined, maxLength: number) {
  return text && blocks(introductions[name], envelope(name, text, maxLength));
}

function repairText({ problem, reply }: NonNullable<PromptInput['repair']>): string | undefined {
  const text = `Problem: ${problem}\n\nReply:\n${clipMiddle(reply, promptLimits.reply)}`;
  return introduce('unreadable-answer', text, promptLimits.reply + 4500);
}

function findingsText({ findings = [], attempt }: PromptInput): string {
  if (findings.length === 0) return '';
  const lengthEach = Math.floor(promptLimits.findings / findings.length) - 400;
  const failures = findings.map(({ rule, message, output }) =>
    blocks(`Rule "${rule}": ${message}`, output && clipMiddle(output, Math.max(lengthEach, 200))),
  );
  return blocks(
    `This is attempt ${attempt} of ${maxAttempts}. The earlier work is already in the worktree. Find the cause of what follows before you change anything.`,
    findings.some(({ rule }) => rule !== 'challenges' && excusableRules.some((name) => name === rule)) &&
      'Where a finding is about something that the ticket really calls for, declare it under `exceptions`, with the rule and the file that the finding names. Otherwise mend the code.',
    envelope('gate-findings', blocks(...failures), promptLimits.findings),
  );
}

/** What an agent is sent when comments arrive while it works. */
export function renderInterjection(comments: Ticket['comments'], step: { isMending: boolean }): string {
  const text = newCommentsText({ ...step, comments });
  return redact(
    blocks(section('New comments', text), 'Go on with your step, and end with the answer that it asks for.'),
  );
}

function newCommentsText(newComments: NonNullable<PromptInput['newComments']>) {
  const { comments, isJudging, isMending, isForComments } = newComments;
  const quoted = comments.map(
    ({ author, text }) => `${author || 'Someone'}:\n${withoutHiddenText(text).trim()}`,
  );
  if (quoted.length === 0 && !isForComments) return '';
  return blocks(
    isForComments &&
      'The change is finished and is in the worktree, but someone commented before it was published. This run is only for that. Change what the new comments ask for, and nothing if they ask for nothing.',
    isJudging
      ? 'These came after the change was written. Report a `high` finding if it does not do what one of them asks, or if one says that it must not be published yet.'
      : 'These came after the work began, and override the ticket and the plan where they differ. If one says that the work must wait for something that you cannot provide, set `status` to `impossible`, and quote it in `summary`. A person then decides.',
    isMending &&
      'If one asks for a result that no acceptance criterion covers, list that under `newCriteria`, and the reviewer will hold the change to it. Advice on how to work is no criterion.',
    quoted.length > 0 && envelope('new-comments', blocks(...quoted), promptLimits.comments),
  );
}
