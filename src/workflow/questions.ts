// The wording of every escalation: the question, why it is asked, and the options.
import type { Escalation, EscalationReason, OptionId } from '../model/escalation.ts';
import { maxAttempts } from '../model/run.ts';

interface Template {
  question: (role: string) => string;
  why: string;
  confidence: Escalation['confidence'];
  /** The first option is the recommended one. A pair replaces the option's default label. */
  options: (OptionId | [OptionId, string])[];
}

export const defaultLabels: Record<OptionId, string> = {
  retry: 'Try again, with a note for the agent and fresh attempts',
  continue: 'Continue as things are',
  replan: 'Plan again from the start, with a note',
  'take-over': 'Finish it by hand, then verify',
  draft: 'Open a draft pull request, marked unproven',
  abort: 'Give the ticket back',
  approve: 'Approve the file as it is now, including my edits',
  edit: 'Have it rewritten, with a note that says how',
  reject: 'Reject it, and end here',
  restore: 'Undo the changes and continue',
  allow: 'Allow it in tflo.json, and go on',
  expose: 'Hand over the withheld variables, and go on',
};

export const templates: Record<EscalationReason, Template> = {
  attempts: {
    question: () =>
      `The change failed the gate ${maxAttempts} times. What should the next attempt do differently?`,
    why: 'Without new information, another attempt would most likely fail too.',
    confidence: 'medium',
    options: ['retry', 'replan', 'take-over', 'draft', 'abort'],
  },
  'no-test-command': {
    question: () =>
      'Which command runs the tests? Set "checks.test" in tflo.json, or run `tflo init` to find it.',
    why: 'Without tests, tflo cannot prove a change.',
    confidence: 'high',
    options: [['retry', 'I set the test command. Continue.'], 'abort'],
  },
  'base-broken': {
    question: () => 'The checks do not work on the base, so no change could be proven. Have you fixed them?',
    why: 'No code has been written, and no attempt was spent. Look for a wrong command in tflo.json, a service that is down, or a file that a fresh worktree lacks, which "setup" or "copy" can supply.',
    confidence: 'medium',
    options: [
      ['retry', 'I fixed the checks. Run them again.'],
      ['continue', 'This ticket will fix them. Continue.'],
      'take-over',
      'abort',
    ],
  },
  submodule: {
    question: () => 'The ticket changed a submodule. What should happen to that work?',
    why: 'A pull request can only point to a commit that the remote of the submodule already has. The work is still in the worktree.',
    confidence: 'medium',
    options: [
      ['continue', 'I pushed or undid the change in the submodule. Continue.'],
      ['retry', 'Have the agent try again, with a note'],
      'take-over',
      'abort',
    ],
  },
  impossible: {
    question: (role) =>
      `The ${role} says that this ticket cannot be done as written. Is there a way that it missed?`,
    why: 'Only a person can change what the ticket asks for.',
    confidence: 'medium',
    options: ['abort', 'retry', 'replan', 'take-over'],
  },
  'agent-failed': {
    question: (role) => `The agent failed twice as the ${role}. Can it run now?`,
    why: 'The problem seems to be in the agent program, not in the ticket.',
    confidence: 'low',
    options: [['retry', 'Run the step again'], 'take-over', 'abort'],
  },
  malformed: {
    question: (role) => `The ${role} twice gave an answer that tflo cannot use. Should it try once more?`,
    why: 'tflo does not guess at what an agent meant.',
    confidence: 'low',
    options: [['retry', 'Run the step again'], 'take-over', 'abort'],
  },
  'read-only-wrote': {
    question: (role) =>
      `The worktree changed during the ${role}'s step, which may only read. Keep the changes?`,
    why: 'Nobody asked for these changes, and they would become part of the pull request.',
    confidence: 'high',
    options: [
      ['retry', 'Set them aside on a branch, and run the step again'],
      ['continue', 'Keep them and continue'],
      'abort',
    ],
  },
  'trust-changed': {
    question: () =>
      "The repository's git hooks or config changed while an agent or its code ran. Undo the changes?",
    why: 'They decide which programs git runs and where it pushes, for you as well as for tflo. No ticket continues until the change is accepted or undone.',
    confidence: 'medium',
    options: ['restore', ['continue', 'I checked the changes. Keep them and continue.'], 'abort'],
  },
  undecided: {
    question: () =>
      'The gate cannot tell whether the change is at fault. Do the checks work on the base now?',
    why: 'No attempt was spent. Look for a service that is down, a missing file or a wrong command; `tflo doctor` runs the checks on the base. If a commit fixed it, merge the base into the worktree first.',
    confidence: 'medium',
    options: [
      ['continue', 'I fixed the checks. Run them again.'],
      ['retry', 'Have the agent try again, with a note'],
      'take-over',
      'draft',
      'abort',
    ],
  },
  protected: {
    question: () => 'The change touches protected files. Do you allow that?',
    why: 'These files control CI, git, the agents or tflo itself, so a person must approve any change to them.',
    confidence: 'low',
    options: [
      ['retry', 'No. Have the agent undo those changes.'],
      ['continue', 'Yes. I have read those changes.'],
      'take-over',
      'abort',
    ],
  },
  disputed: {
    question: () =>
      'The developer and the reviewer read the ticket differently. Is the reviewer’s test right?',
    why: 'The developer has disputed this test twice, and a second reviewer has upheld it. Only you know what the ticket means.',
    confidence: 'low',
    options: [
      ['retry', 'Yes. Have the agent make it pass.'],
      ['continue', 'No. Go on without that test.'],
      'take-over',
      'abort',
    ],
  },
  secret: {
    question: () => 'The draft contains a credential, so it was not pushed. Who should remove it?',
    why: 'Once pushed, a credential must be replaced.',
    confidence: 'high',
    options: [['retry', 'The agent'], 'take-over', 'abort'],
  },
  disagreement: {
    question: (role) =>
      `The ${role} still objects, and the work cannot be sent back again. Is the objection right?`,
    why: 'Without new information, another round would most likely end the same way.',
    confidence: 'low',
    options: [
      ['retry', 'Yes. Send the work back again, with a note.'],
      ['continue', 'No. Continue despite the objection.'],
      'take-over',
      'abort',
    ],
  },
  unclear: {
    question: () => 'What does the request mean?',
    why: 'Any work would be a guess. This is the only time that tflo asks.',
    confidence: 'high',
    options: [
      ['retry', 'Say what you mean, in a note'],
      ['continue', 'Let the agent choose the most likely meaning'],
      'abort',
    ],
  },
  approval: {
    question: () => 'Do you approve this file?',
    why: 'The later steps build on it. You can edit the file before you approve it.',
    confidence: 'medium',
    options: ['approve', 'edit', 'reject'],
  },
  'artifact-lost': {
    question: (role) => `A file that the ${role} needs is missing from the ticket's folder. Create it again?`,
    why: 'tflo does not run a step without all of its inputs.',
    confidence: 'high',
    options: [
      ['replan', 'Yes. Run the steps again from the start.'],
      ['retry', 'No. I restored the file.'],
      'abort',
    ],
  },
  'card-edited': {
    question: () => 'Someone has edited the ticket since the work began. Should it be planned again?',
    why: 'The work so far is based on the earlier version of the ticket.',
    confidence: 'medium',
    options: [
      ['replan', 'Yes. Plan again from the edited ticket.'],
      ['continue', 'No. Continue, and review the work against the edited ticket.'],
      'abort',
    ],
  },
  'outsider-edited': {
    question: () =>
      'The issue has changed, and its author has no write access. Have you read it, and is it safe to show to an agent?',
    why: 'No agent has seen the new text. If you answer yes, an agent will read it.',
    confidence: 'low',
    options: [
      ['abort', 'No. Stop here.'],
      ['replan', 'Yes. Plan again from the edited issue.'],
      ['continue', 'Yes. Continue, and review the work against the edited issue.'],
    ],
  },
  'card-moved': {
    question: () => 'Someone has moved or reassigned the ticket. Should tflo stop working on it?',
    why: 'They may have taken it over, or no longer want it.',
    confidence: 'medium',
    options: [
      ['abort', 'Yes. Stop, and leave the ticket where it is.'],
      ['continue', 'No. Continue.'],
      'replan',
    ],
  },
  unexplained: {
    question: () => 'The worktree has changes that no step made. Are they meant to be part of the ticket?',
    why: 'They would become part of the pull request.',
    confidence: 'low',
    options: [
      ['retry', 'No. Set them aside on a branch, and continue.'],
      ['continue', 'Yes. Keep them, and continue.'],
      ['take-over', 'Yes. I will finish the ticket by hand.'],
      'abort',
    ],
  },
  repeating: {
    question: (role) => `The ${role} keeps running a command that fails in the same way. What is it missing?`,
    why: 'The agent is using up its budget without making progress. Often it lacks a tool, a service or a permission.',
    confidence: 'medium',
    options: [['retry', 'Run the step again, with a note'], 'replan', 'take-over', 'abort'],
  },
  comment: {
    question: () => 'Someone commented after the work was done. May the change be published?',
    why: 'Nothing is pushed while a comment is unread, or asks for something that no agent can settle.',
    confidence: 'low',
    options: [
      ['continue', 'Yes. I have read the comment, and it needs no change.'],
      ['retry', 'Not yet. Have the agent change it, with a note.'],
      'take-over',
      'abort',
    ],
  },
  'reached-base': {
    question: () => 'Unproven work has reached the base branch. Have you removed it?',
    why: 'tflo did not put it there, and has not undone it. If you revert it or decide to keep it, give the ticket back; a new start then begins from the base as it is.',
    confidence: 'high',
    options: ['abort', ['continue', "Yes. I removed the commits from that branch's history. Continue."]],
  },
  'base-rewritten': {
    question: () =>
      'The base was force-pushed, and tflo cannot rebase the work onto it. Can you rebase it by hand?',
    why: 'Pushing the branch as it is would bring back the commits that were removed from the base.',
    confidence: 'high',
    options: [['continue', 'I rebased it in the worktree. Run the gate again.'], 'take-over', 'abort'],
  },
  conflict: {
    question: () => 'The change conflicts with its base. Who should resolve that?',
    why: 'Nothing has been merged or pushed yet, and no attempt was spent.',
    confidence: 'medium',
    options: [
      ['take-over', 'I will. Merge the base into the worktree, and leave the conflicts to me.'],
      ['retry', 'The agent, with a note that says how'],
      ['continue', 'Nobody yet. Publish the change with its conflict.'],
      'abort',
    ],
  },
  denied: {
    question: () => 'Should the sandbox allow that?',
    why: 'The run failed after that, and no attempt was spent.',
    confidence: 'medium',
    options: [
      'allow',
      ['continue', 'Go on without it, and let the failure count'],
      'expose',
      ['retry', 'I changed tflo.json myself. Run it again.'],
      'take-over',
      'abort',
    ],
  },
  unsettled: {
    question: () => 'The worktree keeps changing after the gate has passed. Has whatever changes it stopped?',
    why: 'tflo pushes only a commit that it has proven, and each change needs a new proof.',
    confidence: 'medium',
    options: [['continue', 'It has stopped. Run the gate again.'], 'take-over', 'abort'],
  },
};
