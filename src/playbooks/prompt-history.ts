import { excusableRules } from '../model/proof.ts';
import { maxAttempts } from '../model/work.ts';
import { blocks, section } from '../support/markdown.ts';
import { clipMiddle } from '../support/text.ts';
import { asPeopleSeeIt, envelope } from './envelope.ts';
import type { PromptInput } from './prompt-input.ts';
import { promptLimits } from './prompt-limits.ts';

/** What has happened since the ticket was first read. */
export function history({
  findings = [],
  objection,
  earlierAnswer,
  notes = [],
  attempt,
  newComments,
  handEdits = [],
  wasInterrupted,
  handoff,
  repair,
}: PromptInput): string[] {
  const share = Math.floor(promptLimits.findings / Math.max(findings.length, 1)) - 400;
  const failures = findings.map(({ rule, message, output }) =>
    blocks(`Rule "${rule}": ${message}`, output && clipMiddle(output, Math.max(share, 200))),
  );
  return [
    section(
      'Why the gate refused the last commit',
      failures.length > 0
        ? blocks(
            `This is attempt ${attempt} of ${maxAttempts}. The earlier work is already in the worktree. Find the cause of what follows before you change anything.`,
            findings.some(({ rule }) => excusableRules.some((name) => name === rule)) &&
              'Where a finding is about something that the ticket really calls for, declare it under `exceptions`, with the rule and the file that the finding names. Otherwise mend the code.',
            envelope('gate-findings', blocks(...failures), promptLimits.findings),
          )
        : '',
    ),
    section(
      'Why the work came back to you',
      objection &&
        blocks(
          'A later step objects to it. Check each point against the files. Mend what is right, and say in `summary` why you left anything as it was.',
          envelope('objection', objection, promptLimits.objection),
        ),
    ),
    section(
      'Your last answer',
      earlierAnswer &&
        blocks(
          'Your new answer replaces it, so carry over whatever is still true.',
          envelope('earlier-answer', earlierAnswer, promptLimits.earlierAnswer),
        ),
    ),
    section(
      "A note from the ticket's owner",
      notes.length > 0
        ? blocks(
            'tflo stopped to ask, and this was the reply. Like a late comment, it overrides the ticket and the plan where they differ.',
            envelope('owner-note', blocks(...notes), promptLimits.notes),
          )
        : '',
    ),
    section('New comments', newComments && newCommentsText(newComments)),
    section(
      'Edits made by hand',
      handEdits.length > 0
        ? blocks(
            "The ticket's owner has edited these files in the worktree. Read each as it is now before you change it, and keep those edits: they override the plan where they differ.",
            envelope('edited-files', handEdits.join('\n'), promptLimits.notes),
          )
        : '',
    ),
    section(
      'This step was interrupted',
      wasInterrupted
        ? 'An earlier run of this step was cut short, and whatever it did is still in the worktree. A person may have edited the files since, so read a file before you change it. See how far the work got, and go on from there.'
        : '',
    ),
    section(
      'The latest handoff',
      handoff &&
        blocks(
          'It tells how things stood when the work last stopped. Where the worktree differs, the worktree is right. Its `tflo` commands are for a person: do not run them.',
          envelope('handoff', handoff, promptLimits.handoff),
        ),
    ),
    section(
      'Your last answer could not be used',
      repair &&
        blocks(
          'Any edits that you made are still in the worktree, so do not redo them. Mend the problem below, and give the whole answer again in the required form. There is no third try.',
          envelope(
            'unreadable-answer',
            `Problem: ${repair.problem}\n\nReply:\n${clipMiddle(repair.reply, promptLimits.reply)}`,
            promptLimits.reply + 2000,
          ),
        ),
    ),
  ];
}

function newCommentsText({
  comments,
  isJudging,
  isForComments,
}: NonNullable<PromptInput['newComments']>): string {
  const quoted = comments.map(({ author, text }) => `${author || 'Someone'}:\n${asPeopleSeeIt(text).trim()}`);
  if (quoted.length === 0 && !isForComments) return '';
  return blocks(
    isForComments &&
      'The change is finished and is in the worktree, but someone commented before it was published. This run is only for that. Change what the new comments ask for, and nothing if they ask for nothing.',
    isJudging
      ? 'These came after the change was written. Report a `high` finding if it does not do what one of them asks, or if one says that it must not be published yet.'
      : 'If a new comment says that the work must wait for something that you cannot provide, set `status` to `impossible`, and quote it in `summary`. A person then decides.',
    quoted.length > 0 && envelope('new-comments', blocks(...quoted), promptLimits.comments),
  );
}
