// The commands that store and forget secrets. A webhook's address is a secret too, so no command takes one as an option.
import * as vscode from 'vscode';
import { loadInputRules } from '../../api/queries.ts';
import { channels, type Channel } from '../../model/channels.ts';
import { failure } from '../../model/failure.ts';
import { showInStatusBar, showMessage } from '../messages.ts';
import type { Folder } from '../workspace/folder.ts';
import { inFolder, type Command, type CommandArgs, type FolderContext } from './command.ts';
import { askSecret } from './setup/wizard.ts';

const purposes: Record<Channel, string> = {
  engineering: 'work and escalations',
  operations: 'digests and health',
  security: 'security reviews, in full',
};

export const storeWebhook = inFolder(async (context) => {
  const { folder, args, tokens } = context;
  const channel = await chooseChannel(args, [...channels], await channelsWithWebhook(context));
  if (!channel) return undefined;
  const { isWebhookAddress } = await loadInputRules();
  const address = await askSecret({
    title: `Webhook for ${channel}`,
    prompt: "Paste a Slack or Discord webhook's address. It is kept in the editor's secret storage.",
    check: (text) => (isWebhookAddress(text) ? undefined : 'Give an https address, without a user name.'),
  });
  if (address === undefined) return undefined;
  await tokens.storeWebhook(channel, folder.path, address);
  return showInStatusBar(`The ${channel} webhook is stored.${restartHint(folder)}`);
});

export const forgetWebhook = inFolder(async (context) => {
  const { folder, args, tokens } = context;
  const stored = await channelsWithWebhook(context);
  if (stored.length === 0)
    return failure(
      'usage',
      `No webhook is stored for ${folder.name}.`,
      'If its address comes from an environment variable, unset that variable.',
    );
  const channel = await chooseChannel(args, stored, stored);
  if (!channel) return undefined;
  await tokens.storeWebhook(channel, folder.path, undefined);
  return showInStatusBar(`The ${channel} webhook is forgotten.${restartHint(folder)}`);
});

export const forgetTokens: Command = async ({ tokens }) => {
  await tokens.forgetAll();
  showMessage(
    'Information',
    'tflo has forgotten its stored tokens and webhook addresses. They stay valid until you revoke them where they were made.',
  );
};

function restartHint({ conductor }: Folder): string {
  return conductor.own ? ' Stop and start the conductor to apply the change.' : '';
}

async function channelsWithWebhook({ tokens, folder }: FolderContext): Promise<Channel[]> {
  const addresses = await Promise.all(channels.map((channel) => tokens.webhook(channel, folder.path)));
  return channels.filter((_channel, index) => addresses[index]);
}

async function chooseChannel(
  args: CommandArgs,
  offered: Channel[],
  stored: Channel[],
): Promise<Channel | undefined> {
  const named = offered.find((channel) => channel === args.options.channel);
  const items = offered.map((label) => ({
    label,
    description: `${purposes[label]}${stored.includes(label) ? ' · has a webhook' : ''}`,
  }));
  return named ?? (await vscode.window.showQuickPick(items, { placeHolder: 'Which channel?' }))?.label;
}
