// The handlers of `handoff` and `handoff-receive`.
import { commands, type Input } from '../../api/commands.ts';
import type { ReceivedHandoff } from '../../api/use-cases/handoff.ts';
import { mayResume } from '../../api/views/ticket-status.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { unescaped } from '../../support/markdown.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { declinedReply, runReply } from '../render/run.ts';
import { exitCodes, type HandlerResult, type ProjectContext } from '../reply.ts';
import { bold, lines, yellow } from '../style.ts';
import { choose } from '../terminal.ts';

export async function handoff({ project }: ProjectContext, input: Input<'handoff'>): HandlerResult {
  const written = await commands.handoff.run(project, input);
  if (failed(written)) return written;
  const text = lines(
    ...[written.file, ...written.copies].map((file) => `Wrote ${plain(file)}`),
    '',
    bold('Paste this into any agent:'),
    plain(written.prompt),
  );
  return { exitCode: exitCodes.done, json: written, text };
}

export async function receiveHandoff(
  { project, terminal, host }: ProjectContext,
  input: Input<'handoff-receive'>,
): HandlerResult {
  const ask = (names: string[]) =>
    choose(
      'Which handoff?',
      names.map((value) => ({ value, label: oneLine(value) })),
    );
  const received = await commands['handoff-receive'].run(project, input, {
    chooseHandoff: terminal.isInteractive ? ask : undefined,
  });
  if (!received || failed(received)) return received ?? declinedReply(terminal, {});
  const { files, ticket, warnings } = received;
  for (const warning of warnings) terminal.say(yellow(warning));
  const reply = { exitCode: exitCodes.done, json: received, text: receivedText(received) };
  const followUps = [
    ...(files.length > 0 ? [{ value: 'open', label: 'Open the files' }] : []),
    ...(ticket && mayResume(ticket) ? [{ value: 'resume', label: `Resume ticket ${ticket.id}` }] : []),
  ];
  if (!terminal.isInteractive || followUps.length === 0) return reply;

  terminal.say(reply.text);
  const chosen = await choose('What now?', [{ value: 'nothing', label: 'Nothing more' }, ...followUps]);
  const outcome =
    chosen === 'resume'
      ? runReply(terminal, await commands.resume.run(project, { id: ticket?.id }))
      : chosen === 'open'
        ? await openInEditor(host.env, files)
        : undefined;
  return failed(outcome)
    ? outcome
    : { ...reply, text: '', ...outcome, json: { ...received, ...outcome?.json } };
}

function receivedText({ file, task, nextSteps, files, ticket, text }: ReceivedHandoff): string {
  const section = (title: string, body: string) => body !== '' && lines('', bold(title), indent(body));
  return lines(
    plain(file),
    task === '' ? section('The handoff', unescaped(text.trim())) : section('Your task', unescaped(task)),
    section('Files to review', plain(files.join('\n'))),
    task !== '' && section('Next steps', unescaped(nextSteps)),
    ticket && `\n${bold(`Ticket ${ticket.id} now (${ticket.condition}):`)} ${plain(ticket.next)}`,
  );
}

/** Opens files in the user's `VISUAL` or `EDITOR` program, and waits for it to exit. */
async function openInEditor(env: Environment, files: readonly string[]): Promise<Result> {
  const defaultEditor = process.platform === 'win32' ? 'notepad' : 'vi';
  const words = (env.VISUAL || env.EDITOR || defaultEditor).match(/"[^"]+"|\S+/g) ?? [];
  const [program = defaultEditor, ...flags] = words.map((word) => word.replaceAll('"', ''));
  // Node alone cannot start a batch file, which is what `code` is on Windows.
  const { execa } = await import('execa');
  // Standard output may be holding a JSON document, so the editor draws on standard error.
  const editor = execa(program, [...flags, ...files], {
    stdio: [0, 2, 2],
    reject: false,
    windowsHide: false,
  });
  await editor;
  if (editor.pid !== undefined) return undefined;
  return failure(
    'missing',
    `The editor "${program}" could not be started.`,
    'Set VISUAL or EDITOR to your editor.',
  );
}
