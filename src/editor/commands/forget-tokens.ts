import { emit } from '../messages.ts';
import type { Command } from './command.ts';

export const forgetTokens: Command = async ({ tokens }) => {
  await tokens.forgetAll();
  emit(
    'Information',
    'tflo has forgotten its stored tokens and webhook addresses. They stay valid until you revoke them where they were made.',
  );
};
