import { runningCommandsTest } from './running-commands.js';

describe('commands that run for long', () => {
  for (const kind of ['opencode', 'copilot']) runningCommandsTest(kind);
});
