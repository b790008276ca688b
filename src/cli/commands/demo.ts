import path from 'node:path';
import { failed } from '../../model/failure.ts';
import * as useCases from '../../onboarding/demo.ts';
import { indent } from '../../support/text.ts';
import type { Context, Handled } from '../context.ts';
import { runReply } from '../render/run.ts';
import { bold, lines } from '../style.ts';
import { columns } from '../table.ts';

const quoted = (file: string) => (/^[\w@:./\\-]+$/.test(file) ? file : `"${file}"`);

export async function demo(
  { host, terminal }: Context,
  dir: string | undefined,
  agent: useCases.DemoOptions['agent'],
): Handled {
  const result = await useCases.demo(host, { dir: dir === undefined ? undefined : path.resolve(dir), agent });
  if (failed(result)) return result;
  const { folder, run } = result;
  const reply = runReply(terminal, run);
  if (failed(reply)) return reply;

  const ticket = run.kind === 'ticket' ? run.ticket : undefined;
  const sights = ticket && [
    ['The change', `git -C ${quoted(folder)} diff ${ticket.base} ${ticket.branch}`],
    ['The journal and the proof', ticket.folder],
  ];
  const text = lines(
    reply.text,
    sights && `\n${indent(columns(sights))}`,
    '',
    bold('To open the result in VS Code, where a second ticket is waiting:'),
    `  code --extensionDevelopmentPath=${quoted(host.packageRoot)} ${quoted(folder)}`,
    `or, if the tflo extension is installed: code ${quoted(folder)}`,
  );
  return { ...reply, json: { folder, ...reply.json }, text };
}
