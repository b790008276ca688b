// The scripted agent as a program: `node agent.js FOLDER`. It follows the contract of tflo's `command` agent,
// and agent-script.js describes its rules.
import { execSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findRule, followRule, recordCall } from './agent-script.js';

const longestWaitMs = 120_000;
const pollMs = 20;

const folder = process.argv[2];
const { call, rule } = findRule(folder, process.env);
const details = { ...call, prompt: readFileSync(0, 'utf8'), cwd: process.cwd(), env: process.env };
const { text, exitCode } = followRule(rule, details);

if (rule.run) execSync(rule.run, { stdio: ['ignore', 2, 2] });
const pids = [process.pid];
if (rule.serve) {
  const idle = `setTimeout(() => {}, ${longestWaitMs})`;
  const server = spawn(process.execPath, ['-e', idle], { detached: true, stdio: 'ignore' });
  server.unref();
  pids.push(server.pid);
}
recordCall(folder, { ...details, pids });

const isHeld = () => rule.holds && !existsSync(path.join(folder, 'go'));
for (let waitedMs = 0; isHeld() && waitedMs < longestWaitMs; waitedMs += pollMs) await sleep(pollMs);
if (rule.hangs) await sleep(longestWaitMs);

console.log(text);
process.exitCode = exitCode;
