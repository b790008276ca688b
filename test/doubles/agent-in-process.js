// Follows the scripted agent's rules in the test's process, which saves starting Node for each call.
// A small shell script still prints the answer, so tflo's own code builds the environment, redacts the output
// and writes the log, and the recorded call holds the environment that a child process really received.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gitEnvironment, scratchFolder } from '../helpers/scratch.js';
import { findRule, followRule, recordCall } from './agent-script.js';

export const agentProgram = path.join(import.meta.dirname, 'agent.js');

/** A rule with one of these keys waits or starts processes, so the real program must follow it. */
const keysForProgram = ['run', 'serve', 'holds', 'hangs'];

const printAnswer = 'echo $$ > "$0/pid"; /usr/bin/env -0 > "$0/env"; /bin/cat "$0/answer"; exit $1';

async function runAgent(real, spec) {
  const folder = spec.command[2];
  const { call, rule } = findRule(folder, spec.env);
  if (keysForProgram.some((key) => rule[key]) || spec.scope.signal.aborted) return real.runUntrusted(spec);

  const details = { ...call, prompt: spec.input, cwd: spec.cwd };
  const { text, exitCode } = followRule(rule, { ...details, env: gitEnvironment });
  const exchange = scratchFolder('call');
  writeFileSync(path.join(exchange, 'answer'), `${text}\n`);
  const result = await real.runUntrusted({
    ...spec,
    command: ['/bin/sh', '-c', printAnswer, exchange, `${exitCode}`],
  });
  if (result.ended !== 'exited') return result;

  const read = (name) => readFileSync(path.join(exchange, name), 'utf8');
  const variables = [...read('env').matchAll(/([^=\0]+)=([^\0]*)\0/g)].map((match) => match.slice(1));
  recordCall(folder, { ...details, env: Object.fromEntries(variables), pids: [Number(read('pid'))] });
  return result;
}

/** The `wrapProcesses` of a command that runs in the test's process. Other programs, and all in the sandbox, run as usual. */
export function withAgentInProcess(real) {
  return {
    ...real,
    runUntrusted: (spec) =>
      spec.command[1] === agentProgram && !real.isSandboxed ? runAgent(real, spec) : real.runUntrusted(spec),
  };
}
