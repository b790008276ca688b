// The handlers of the commands that prepare or check a project: `doctor`, `trust`, `demo` and `import`.
import path from 'node:path';
import { commands, type Diagnosis, type Input } from '../../api/commands.ts';
import { failed } from '../../model/failure.ts';
import { indent, oneLine, plain, plural } from '../../support/text.ts';
import { runReply, skippedText } from '../render/run.ts';
import { exitCodes, type Context, type HandlerResult, type ProjectContext } from '../reply.ts';
import { bold, green, lines, red } from '../style.ts';
import { columns } from '../table.ts';

const nameWidth = 16;

function diagnosisText({ name, ok, message, fix }: Diagnosis): string {
  const details = indent(plain(lines(message, fix && `Fix: ${fix}`)), nameWidth + 3).trimStart();
  return `${ok ? green('✔') : red('✘')} ${plain(name).padEnd(nameWidth)} ${details}`;
}

export async function doctor({ project, terminal }: ProjectContext, input: Input<'doctor'>): HandlerResult {
  const onDiagnosis = (each: Diagnosis) => terminal.say(diagnosisText(each));
  const diagnoses = await commands.doctor.run(project, input, { onDiagnosis });
  const problemCount = diagnoses.filter(({ ok }) => !ok).length;
  return {
    exitCode: problemCount === 0 ? exitCodes.done : exitCodes.failed,
    json: { ok: problemCount === 0, checks: diagnoses },
    text:
      problemCount === 0
        ? '\nAll is well. `tflo start` takes the top ticket.'
        : `\n${plural(problemCount, 'problem')} to fix.`,
  };
}

export async function trust({ project }: ProjectContext, input: Input<'trust'>): HandlerResult {
  const answer = input.restore ? 'restore' : input.accept ? 'accept' : undefined;
  const gitChanges = await commands.trust.run(project, input);
  if (failed(gitChanges)) return gitChanges;
  const { changes, backup = '', openings } = gitChanges;
  const listed = changes.map((name) => `  ${plain(name)}`).join('\n');
  const texts = {
    accept: `Accepted:\n${listed}`,
    restore: `Put back:\n${listed}\nWhat was undone is in ${backup}.`,
    ask: `These changed while an agent or its code ran, and no ticket goes on until you decide:\n${listed}\nRun \`tflo trust --restore\` to put them back, or \`tflo trust --accept\` to keep them.`,
  };
  const openingsText = indent(openings.join('\n'));
  const aboutOpenings =
    answer === 'accept'
      ? `Accepted these openings of the sandbox, on this machine:\n${openingsText}`
      : `tflo.json opens these to agents and to the code that they write, and nothing runs until you decide:\n${openingsText}\nRun \`tflo trust --accept\` to accept them on this machine, or remove them from tflo.json.`;
  const isWaiting = (changes.length > 0 && !answer) || (openings.length > 0 && answer !== 'accept');
  return {
    exitCode: isWaiting ? exitCodes.escalated : exitCodes.done,
    json: gitChanges,
    text:
      lines(changes.length > 0 && texts[answer ?? 'ask'], openings.length > 0 && aboutOpenings) ||
      "No change to git's hooks or config waits for a decision.",
  };
}

const quoted = (file: string) => (/^[\w@:./\\-]+$/.test(file) ? file : `"${file}"`);

export async function demo({ host, terminal, cwd }: Context, { dir, agent }: Input<'demo'>): HandlerResult {
  const absoluteDir = dir === undefined ? undefined : path.resolve(cwd, dir);
  const result = await commands.demo.run({ host }, { dir: absoluteDir, agent });
  if (failed(result)) return result;
  const { folder, run } = result;
  const reply = runReply(terminal, run);
  if (failed(reply)) return reply;

  const ticket = run.kind === 'ticket' ? run.ticket : undefined;
  const whereToLook = ticket && [
    ['The change', `git -C ${quoted(folder)} diff ${ticket.base} ${ticket.branch}`],
    ['The journal and the proof', ticket.folder],
  ];
  const text = lines(
    reply.text,
    whereToLook && `\n${indent(columns(whereToLook))}`,
    '',
    bold('To open the result in VS Code, where a second ticket is waiting:'),
    `  code --extensionDevelopmentPath=${quoted(host.packageRoot)} ${quoted(folder)}`,
    `or, if the tflo extension is installed: code ${quoted(folder)}`,
  );
  return { ...reply, json: { folder, ...reply.json }, text };
}

export async function importBoard(
  { project, cwd }: ProjectContext,
  { file }: Input<'import'>,
): HandlerResult {
  const imported = await commands.import.run(project, { file: path.resolve(cwd, file) });
  if (failed(imported)) return imported;
  const { board, folder, written, kept, skipped } = imported;
  const rowOf = ({ id, file, cardNumber }: (typeof written)[number]) => [
    id,
    path.basename(file) + (cardNumber ? ` (card ${cardNumber}, whose number was taken)` : ''),
  ];
  const list = (tickets: typeof written) => indent(columns(tickets.map(rowOf)));
  const text = lines(
    `Wrote ${plural(written.length, 'ticket')} from "${oneLine(board)}" to ${folder}.`,
    written.length > 0 && list(written),
    kept.length > 0 && lines('', 'Not overwritten, since these cards already have a file:', list(kept)),
    skippedText(skipped),
  );
  return { exitCode: exitCodes.done, json: imported, text };
}
