// Gives an agent the processes and the user that the CLI would give it, with the sandbox on unless a test says otherwise.
import dns from 'node:dns/promises';
import { syncBuiltinESMExports } from 'node:module';
import { isIP } from 'node:net';
import path from 'node:path';
import { createProcesses } from '../../src/api/wiring/processes.ts';
import { sandboxSetting } from '../../src/model/sandbox.ts';
import { sandboxEnvironment, scratchFolder } from './scratch.js';

// The gateway looks an allowed host up even if it goes through a proxy. No such query may leave the machine.
const { lookup } = dns;
dns.lookup = (name, options) =>
  isIP(name) || name === 'localhost'
    ? lookup(name, options)
    : Promise.reject(new Error(`No address for ${name}`));
syncBuiltinESMExports();

/** Copilot CLI unpacks itself once for each checkout and `TFLO_HOME`, so tests share both where they can. */
const [emptyCheckout, tfloHome] = ['checkout', 'tflo-home'].map(scratchFolder);

/** `sandbox` is the setting of that name. */
export function agentOptions(bare, { checkout = emptyCheckout, sandbox = true } = {}) {
  const env = sandbox === false ? bare : { ...bare, ...sandboxEnvironment(), TFLO_HOME: tfloHome };
  const folders = { folder: checkout, root: checkout, commonDir: path.join(checkout, '.git') };
  const processes = createProcesses({
    env,
    recordsDir: scratchFolder('records'),
    sandbox: sandbox === false ? undefined : { ...folders, setting: sandboxSetting.parse(sandbox) },
  });
  return { processes, user: { env, checkout } };
}
