import { commandLine, routeWords, type Route } from '../../api/use-cases/say.ts';
import { failed } from '../../model/failure.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { exitCodes } from '../reply.ts';

export async function say(context: ProjectContext, words: string, flags: { yes?: boolean }): Handled {
  const routed = routeWords(words);
  if ('question' in routed) {
    const { question } = routed;
    return { exitCode: exitCodes.usage, json: { understood: null, question }, text: question };
  }
  context.terminal.say(`Understood: ${commandLine(routed)}`);
  const reply = await run(context, routed, flags);
  return failed(reply) ? reply : { ...reply, json: { understood: routed, ...reply.json } };
}

async function run(context: ProjectContext, route: Route, { yes }: { yes?: boolean }): Handled {
  switch (route.command) {
    case 'start':
      return (await import('./claim.ts')).start(context, { pick: route.id });
    case 'dry-run':
      return (await import('./dry-run.ts')).dryRun(context);
    case 'status':
      return (await import('./status.ts')).status(context, route.id);
    case 'resume':
    case 'pause':
      return (await import('./advance.ts'))[route.command](context, route.id);
    case 'abort':
      return (await import('./advance.ts')).abort(context, route.id, { yes });
    case 'loop':
      return (await import('./loop.ts')).loop(context, route.count, {});
  }
}
