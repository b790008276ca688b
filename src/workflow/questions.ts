// What tflo asks for each reason to escalate, and the options that fit.
import type { Escalation, EscalationReason, OptionId } from '../model/escalation.ts';
import { maxAttempts } from '../model/work.ts';

interface Template {
  question: (who: string) => string;
  why: string;
  confidence: Escalation['confidence'];
  /** The first is the recommended one. A pair gives an option a label that fits the case. */
  options: (OptionId | [OptionId, string])[];
}

export const labels: Record<OptionId, string> = {
  retry: 'Try again, with a note for the agent and fresh attempts',
  continue: 'Go on as things are',
  replan: 'Plan again from the start, with a note',
  'take-over': 'Finish it by hand, then verify',
  draft: 'Open a draft pull request, marked unproven',
  abort: 'Give the ticket back',
  approve: 'Approve it as the file now stands, with any edits of yours',
  edit: 'Have it rewritten, with a note that says how',
  reject: 'Reject it, and end here',
  restore: 'Put them back as they were, and go on',
};

export const templates: Record<EscalationReason, Template> = {
  attempts: {
    question: () =>
      `The change failed the gate ${maxAttempts} times. What should the next attempt do differently?`,
    why: 'Another attempt with nothing new to go on would most likely fail too.',
    confidence: 'medium',
    options: ['retry', 'replan', 'take-over', 'draft', 'abort'],
  },
  'no-test-command': {
    question: () =>
      'Which command runs the tests? Set "checks.test" in tflo.json, or run `tflo init` to find it.',
    why: 'Without tests, tflo cannot prove a change.',
    confidence: 'high',
    options: [['retry', 'I have set the test command: go on'], 'abort'],
  },
  'base-broken': {
    question: () => 'The checks do not work on the base, so no change could be proven. Have you fixed them?',
    why: 'No code has been written, and no attempt was spent. Look for a wrong command in tflo.json, a service that is down, or a file that a fresh worktree lacks, which "setup" or "copy" can supply.',
    confidence: 'medium',
    options: [
      ['retry', 'I fixed the checks. Run them again'],
      ['continue', 'This ticket will fix them. Go on'],
      'take-over',
      'abort',
    ],
  },
  submodule: {
    question: () => 'The ticket changed a submodule. What should happen to that work?',
    why: 'A pull request can only point to a commit that the remote of the submodule already has. The work is still in the worktree.',
    confidence: 'medium',
    options: [
      ['continue', 'I have pushed it from the submodule, or undone it: go on'],
      ['retry', 'Have the agent try again, with a note'],
      'take-over',
      'abort',
    ],
  },
  impossible: {
    question: (who) =>
      `The ${who} says that this ticket cannot be done as written. Is there a way that it missed?`,
    why: 'Only a person can change what the ticket asks for.',
    confidence: 'medium',
    options: ['abort', 'retry', 'replan', 'take-over'],
  },
  'agent-failed': {
    question: (who) => `The agent failed twice as the ${who}. Can it run now?`,
    why: 'The fault seems to lie with the agent program, not the ticket.',
    confidence: 'low',
    options: [['retry', 'Run the step again'], 'take-over', 'abort'],
  },
  malformed: {
    question: (who) => `The ${who} twice gave an answer that tflo cannot read. Should it try once more?`,
    why: 'tflo does not guess at what an agent meant.',
    confidence: 'low',
    options: [['retry', 'Run the step again'], 'take-over', 'abort'],
  },
  'read-only-wrote': {
    question: (who) =>
      `The worktree has changed since the ${who}, who may only read, began. Keep the changes?`,
    why: 'Nobody asked for these changes, and they would become part of the pull request.',
    confidence: 'high',
    options: [
      ['retry', 'Set them aside on a branch, and run the step again'],
      ['continue', 'Keep them and go on'],
      'abort',
    ],
  },
  'trust-changed': {
    question: () =>
      "The repository's git hooks or config changed while an agent or its code ran. Put them back?",
    why: 'They decide which programs git runs and where it pushes, for you as well as for tflo. No ticket goes on until the change is accepted or undone.',
    confidence: 'medium',
    options: ['restore', ['continue', 'I have checked them: go on with them as they are now'], 'abort'],
  },
  undecided: {
    question: () =>
      'The gate cannot tell whether the change is at fault. Do the checks work on the base now?',
    why: 'No attempt was spent. Look for a service that is down, a missing file or a wrong command; `tflo doctor` runs the checks on the base. If a commit mended it, merge the base into the worktree first.',
    confidence: 'medium',
    options: [
      ['continue', 'They do: run the gate again'],
      ['retry', 'Have the agent try again, with a note'],
      'take-over',
      'draft',
      'abort',
    ],
  },
  protected: {
    question: () => 'The change touches protected files. May it?',
    why: 'They steer CI, git, the agents or tflo itself, so no agent may change them on its own word.',
    confidence: 'low',
    options: [
      ['retry', 'No: have the agent put them back'],
      ['continue', 'Yes: I have read those changes'],
      'take-over',
      'abort',
    ],
  },
  secret: {
    question: () => 'The draft holds a credential, so it was not pushed. Who should take it out?',
    why: 'Once pushed, a credential must be replaced.',
    confidence: 'high',
    options: [['retry', 'The agent'], 'take-over', 'abort'],
  },
  disagreement: {
    question: (who) => `The ${who} still objects, and the work cannot go back again. Is the objection right?`,
    why: 'Another round with nothing new to go on would most likely end the same way.',
    confidence: 'low',
    options: [
      ['retry', 'Yes: send the work back, with a note and fresh rounds'],
      ['continue', 'No: go on as things are'],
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
      ['continue', 'Let the agent take its best reading'],
      'abort',
    ],
  },
  approval: {
    question: () => 'May the work go on from this?',
    why: 'The later steps build on it. You can edit the file before you approve it.',
    confidence: 'medium',
    options: ['approve', 'edit', 'reject'],
  },
  'artifact-lost': {
    question: (who) => `Something that the ${who} needs is gone from the ticket's folder. Make it again?`,
    why: 'tflo does not go on with less than a step was meant to have.',
    confidence: 'high',
    options: [
      ['replan', 'Yes: run the steps again from the start'],
      ['retry', 'No: I have put it back'],
      'abort',
    ],
  },
  'card-edited': {
    question: () => 'Someone has edited the card since the work began. Should it be planned again?',
    why: 'The work so far follows the card as it was.',
    confidence: 'medium',
    options: [
      ['replan', 'Yes: plan again from the card as it is now'],
      ['continue', 'No: go on, and hold the work to the card as it is now'],
      'abort',
    ],
  },
  'outsider-edited': {
    question: () =>
      'The issue has changed, and its author has no write access. Have you read it, and may an agent?',
    why: 'No agent has seen the new words. Either way of going on hands them to one.',
    confidence: 'low',
    options: [
      ['abort', 'No: stop here'],
      ['replan', 'Yes: plan again from the issue as it is now'],
      ['continue', 'Yes: go on, and hold the work to the issue as it is now'],
    ],
  },
  'card-moved': {
    question: () => 'Someone has moved or reassigned the card. Should tflo leave it?',
    why: 'They may have taken it over, or no longer want it.',
    confidence: 'medium',
    options: [['abort', 'Yes: stop, and leave the card where it is'], ['continue', 'No: go on'], 'replan'],
  },
  unexplained: {
    question: () => 'The worktree has changes that no step made. Are they meant to be part of the ticket?',
    why: 'They would become part of the pull request.',
    confidence: 'low',
    options: [
      ['retry', 'No: set them aside on a branch, and go on'],
      ['continue', 'Yes: keep them, and go on'],
      ['take-over', 'Yes, and I will finish it by hand'],
      'abort',
    ],
  },
  repeating: {
    question: (who) => `The ${who} keeps running a command that keeps failing alike. What is it missing?`,
    why: 'It is spending and getting nowhere. Often a tool, a service or a permission is lacking.',
    confidence: 'medium',
    options: [['retry', 'Run the step again, with a note'], 'replan', 'take-over', 'abort'],
  },
  comment: {
    question: () => 'Someone commented after the work was done. May the change be published?',
    why: 'Nothing is pushed while a comment is unread, or asks for something that no agent can settle.',
    confidence: 'low',
    options: [
      ['continue', 'Yes: I have read the comment, and it does not stand in the way'],
      ['retry', 'Not yet: have the agent change it, with a note'],
      'take-over',
      'abort',
    ],
  },
  'reached-base': {
    question: () => 'Unproven work has reached the base branch. Have you taken it off again?',
    why: 'tflo did not put it there, and has not undone it. If you revert it or decide to keep it, give the ticket back; a new start then begins from the base as it is.',
    confidence: 'high',
    options: ['abort', ['continue', "Yes: the commits are gone from that branch's history, so go on"]],
  },
  'base-rewritten': {
    question: () => 'The base was force-pushed, and tflo cannot move the work onto it. Can you?',
    why: 'Pushing the branch as it is would bring back the commits that were removed from the base.',
    confidence: 'high',
    options: [['continue', 'I have rebased it in the worktree: prove it again'], 'take-over', 'abort'],
  },
  unsettled: {
    question: () => 'The worktree keeps changing after the gate has passed. Has whatever changes it stopped?',
    why: 'tflo pushes only a commit that it has proven, and each change voids the proof.',
    confidence: 'medium',
    options: [['continue', 'It has stopped: verify again'], 'take-over', 'abort'],
  },
};
