// Chooses the next step of a plan, for the scripted model's Gemini and Chat protocols.
import { existsSync } from 'node:fs';
import path from 'node:path';

export const tokensPerReply = { input: 100, output: 20 };

/**
 * Returns `{ call }`, `{ text }`, or `{}` if the plan ends in an error. `tools` turns each of the plan's
 * actions into the agent's own `[name, arguments]`.
 */
export function nextMove(plan, { cwd, idPrefix, toolResults }, tools) {
  const at = (file) => path.resolve(cwd, file);
  const calls = [
    ...(plan.read ?? []).map((file) => [tools.read(at(file))]),
    ...Object.entries(plan.write ?? {}).flatMap(([file, content]) => [
      // Agents will not overwrite a file that they have not read.
      [tools.read(at(file)), () => existsSync(at(file))],
      ...(tools.needsFolder
        ? [[tools.run(`mkdir -p '${path.dirname(at(file))}'`), () => !existsSync(path.dirname(at(file)))]]
        : []),
      [tools.write(at(file), content)],
    ]),
    ...(plan.run ?? []).map((command) => [tools.run(command)]),
    ...(plan.call ?? []).map((call) => [call]),
  ].map(([[name, input], isNeeded = () => true], index) => ({ id: idPrefix + index, name, input, isNeeded }));
  // Each call has a fixed id, so a request shows which are done. Gemini CLI puts the tool's name before it.
  const done = calls.findLastIndex((call) => toolResults.some(({ id }) => id.endsWith(call.id)));
  const call = calls.slice(done + 1).find(({ isNeeded }) => isNeeded());
  if (call) return { call };
  if (plan.status || plan.usageLimitUntil) return {};
  return { text: plan.prose ?? (plan.answer ? JSON.stringify(plan.answer) : 'Done.') };
}
