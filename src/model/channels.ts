// The channels to which the conductor posts its messages. Each can be forwarded to Slack or Discord.
export const channels = ['engineering', 'operations', 'security'] as const;
export type Channel = (typeof channels)[number];

export interface Message {
  /** Identifies the message, so that a retry does not post it twice. */
  key: string;
  channel: Channel;
  /** Plain text. It may quote untrusted text, so whoever displays it must escape it. */
  text: string;
  url?: string;
  /** The message asks a person to act. */
  isEscalation?: boolean;
}

export type PostedMessage = Message & { at: string };

/** The variable that holds the address of the channel's Slack or Discord webhook. */
export function webhookVariable(channel: Channel): string {
  return `TFLO_WEBHOOK_${channel.toUpperCase()}`;
}
