// A webhook's address is a secret, so no command takes one as an option.
import * as vscode from 'vscode';
import { channels, type Channel } from '../../model/channels.ts';
import { failed, failure } from '../../model/failure.ts';
import { isWebhookAddress } from '../../onboarding/connections.ts';
import { mention } from '../messages.ts';
import type { Folder } from '../workspace/folder.ts';
import { chooseFolder } from './choose.ts';
import type { Command, Editor, Given } from './command.ts';
import { askSecret } from './setup/wizard.ts';

const purposes: Record<Channel, string> = {
  engineering: 'work and escalations',
  operations: 'digests and health',
  security: 'security reviews, in full',
};

/** Options: `channel`. */
export const storeWebhook: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const channel = await chooseChannel(given, [...channels], await storedIn(editor, folder));
  if (!channel) return undefined;
  const address = await askSecret({
    title: `Webhook for ${channel}`,
    prompt: "Paste a Slack or Discord webhook's address. It is kept in the editor's secret storage.",
    check: (text) => (isWebhookAddress(text) ? undefined : 'Give an https address, without a user name.'),
  });
  if (address === undefined) return undefined;
  await editor.tokens.storeWebhook(channel, folder.path, address);
  return mention(`The ${channel} webhook is stored.${restartHint(folder)}`);
};

/** Options: `channel`. */
export const forgetWebhook: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const stored = await storedIn(editor, folder);
  if (stored.length === 0)
    return failure(
      'usage',
      `No webhook is stored for ${folder.name}.`,
      'One that comes from a variable is unset there.',
    );
  const channel = await chooseChannel(given, stored, stored);
  if (!channel) return undefined;
  await editor.tokens.forgetWebhook(channel, folder.path);
  return mention(`The ${channel} webhook is forgotten.${restartHint(folder)}`);
};

function restartHint({ conductor }: Folder): string {
  return conductor.own ? ' Stop and start the conductor for that to count.' : '';
}

async function storedIn({ tokens }: Editor, { path }: Folder): Promise<Channel[]> {
  const addresses = await Promise.all(channels.map((channel) => tokens.webhook(channel, path)));
  return channels.filter((_channel, index) => addresses[index]);
}

async function chooseChannel(
  given: Given,
  offered: Channel[],
  stored: Channel[],
): Promise<Channel | undefined> {
  const named = offered.find((channel) => channel === given.options.channel);
  const items = offered.map((label) => ({
    label,
    description: `${purposes[label]}${stored.includes(label) ? ' · has a webhook' : ''}`,
  }));
  return named ?? (await vscode.window.showQuickPick(items, { placeHolder: 'Which channel?' }))?.label;
}
