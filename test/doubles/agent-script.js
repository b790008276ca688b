// What the scripted agent does in one call. Its folder holds `script.json`, a list of rules, and
// `calls.jsonl`, a record of its calls. It follows the first rule whose `role`, `step`, `ticket`, `attempt` and
// `call` all match; a key that a rule leaves out matches anything. A rule may also have:
//
//   write         files to write, in place of the role's usual ones
//   answer        fields to put over the role's usual answer
//   print, exit   text to print in place of the answer, and the exit code
//   limitSeconds  fail with a usage limit that resets after this long
//   run           a shell command to run
//   serve         leave a process running in the background
//   holds         wait until the test calls `project.release()`
//   hangs         wait for two minutes
import { appendFileSync, mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { usualWork } from './agent-roles.js';

/** Identifies the call from tflo's variables, and finds its rule. */
export function findRule(folder, env) {
  const { TFLO_ROLE: role, TFLO_STEP: step, TFLO_TICKET: ticket, TFLO_ATTEMPT } = env;
  const read = (name) => readFileSync(path.join(folder, name), 'utf8');
  const earlier = read('calls.jsonl').split('\n').slice(0, -1).map(JSON.parse);
  const count = earlier.filter((each) => each.step === step && each.ticket === ticket).length;
  const call = { role, step, ticket, attempt: Number(TFLO_ATTEMPT), call: count + 1 };
  const matches = (rule) => Object.keys(call).every((key) => [undefined, call[key]].includes(rule[key]));
  return { call, rule: JSON.parse(read('script.json')).find(matches) ?? {} };
}

/** Writes the rule's files in `cwd`. Returns the text that the agent prints, and its exit code. */
export function followRule(rule, { role, prompt, cwd, env }) {
  const usual = usualWork(role, prompt, { cwd, env });
  for (const [name, content] of Object.entries(rule.write ?? usual.write ?? {})) {
    const file = path.resolve(cwd, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  if (rule.limitSeconds)
    return { text: `You've hit your usage limit. Try again in ${rule.limitSeconds} seconds.`, exitCode: 1 };
  const defaults = { status: 'done', summary: 'Done.', assumptions: [], learnings: [] };
  const answer = { ...defaults, ...usual.answer, ...rule.answer };
  return { text: rule.print ?? JSON.stringify(answer), exitCode: rule.exit ?? 0 };
}

export function recordCall(folder, call) {
  const file = path.join(folder, 'calls.jsonl');
  const { size } = statSync(file);
  try {
    appendFileSync(file, `${JSON.stringify(call)}\n`);
  } catch (error) {
    // A full disk leaves half a line, which the next call could not parse.
    truncateSync(file, size);
    throw error;
  }
}
