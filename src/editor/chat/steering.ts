// Answers the slash commands with which a person steers a ticket, such as `/tell` and `/rework`.
import { commands } from '../../api/commands.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { RunView } from '../../model/views.ts';
import { unescaped } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { confirmEndWork } from '../commands/advance.ts';
import { allWorkFiles, offerToSaveThen } from '../commands/run-ticket.ts';
import { appliesTo } from '../ticket-actions.ts';
import { questionReply, runReply, type Reply } from './replies.ts';
import type { ChatTurn } from './respond.ts';
import type { Steering } from './route.ts';

const maxFilesListed = 20;
const maxLinesShown = 60;

const progressTitles: Record<Steering['command'], string> = {
  tell: 'Sending your message',
  'take-over': 'Stopping the agent',
  rework: 'Following up',
  diff: 'Reading the change',
  plan: 'Choosing a ticket',
  answer: 'Answering',
};

export async function replyToSteering(steering: Steering, turn: ChatTurn): Promise<Result<Reply>> {
  const { command, text } = steering;
  const { tasks, folder, stream, stop } = turn;
  // "/take-over don't" must not take anything over.
  if (['take-over', 'diff', 'plan'].includes(command) && text !== '')
    return questionReply(`/${command} takes only a ticket's id, as in "/${command} 42".`);
  stream.progress(progressTitles[command]);
  const run = () => tasks.runQuietlyIn(folder, stop, (project) => runSteering(steering, turn, project));
  const onlyReads = command === 'tell' || command === 'diff';
  return (
    (await (onlyReads ? run() : offerToSaveThen(turn, allWorkFiles(folder), run))) ??
    questionReply('Nothing was changed.')
  );
}

async function runSteering(
  { command, id, text }: Steering,
  turn: ChatTurn,
  project: Project,
): Promise<Result<Reply>> {
  switch (command) {
    case 'tell': {
      const told = await commands.tell.run(project, { id, text });
      return failed(told) ? told : { blocks: [inEditorWords(told.message)] };
    }
    case 'diff':
      return diffReply(project, id);
    case 'take-over':
      return withDocument(await commands['take-over'].run(project, { id }));
    case 'rework':
      return withDocument(await commands.rework.run(project, { id, note: text || undefined }));
    case 'plan':
      return withDocument(await commands.start.run(project, { pick: id, approvePlan: true }));
    case 'answer':
      return answerReply({ id, text }, turn, project);
  }
}

async function diffReply(project: Project, id: string | undefined): Promise<Result<Reply>> {
  const change = await commands.diff.run(project, { id });
  if (failed(change)) return change;
  const { files } = change;
  if (files.length === 0) return { blocks: [`${formatId(change.id)} has changed nothing.`] };
  const lines = files
    .slice(0, maxFilesListed)
    .map(({ path, added, removed }) => `${path}: +${added} −${removed}`);
  return {
    blocks: [`${formatId(change.id)} changes ${plural(files.length, 'file')}:`, lines],
    buttons: [{ title: 'Show the Change', command: 'diff', id: change.id }],
  };
}

/** The first word is the option, and the rest is the note. */
async function answerReply(
  { id, text }: Omit<Steering, 'command'>,
  { folder }: ChatTurn,
  project: Project,
): Promise<Result<Reply>> {
  const [, word, note] = /^(\S+?)[,.:;]?(?:\s+([^]*))?$/.exec(text) ?? [];
  if (word === undefined)
    return questionReply('Which answer? Give the option and any note, as in "/answer approve".');
  const option = word.toLowerCase();
  const asking = folder.tickets.filter(
    (ticket) => appliesTo.answer(ticket) && [undefined, ticket.id].includes(id),
  );
  const [ticket] = asking;
  if (!ticket || asking.length > 1)
    return questionReply(
      ticket
        ? 'Several tickets have a question. Put the id first, as in "/answer #42 approve".'
        : 'No such question is open.',
    );
  const endsWork = option === 'abort' || option === 'reject';
  if (endsWork && !(await confirmEndWork(option === 'abort' ? 'Abort' : 'Reject', ticket)))
    return questionReply('Nothing was changed.');
  return withDocument(await commands.answer.run(project, { id: ticket.id, option, note }));
}

/** Adds what there is to read: the plan that waits for approval, or the agent's replies. */
function withDocument(run: Result<RunView>): Result<Reply> {
  if (failed(run)) return run;
  const reply = runReply(run);
  const text = run.kind === 'ticket' ? run.ticket.document?.text : undefined;
  const lines = unescaped(text ?? '')
    .split('\n')
    .map((line) => line.replace(/^[#>]+ /, '').trim())
    .filter(Boolean);
  const rest =
    lines.length > maxLinesShown ? [`… and ${plural(lines.length - maxLinesShown, 'more line')}.`] : [];
  return { ...reply, blocks: [...reply.blocks, ...lines.slice(0, maxLinesShown), ...rest] };
}
