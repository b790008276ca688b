// The handlers of the conductor's commands: `sync` runs one pass, and `conduct` runs passes until it is stopped.
import { commands, type Input } from '../../api/commands.ts';
import { problemsOf, type PassView } from '../../model/conductor-views.ts';
import { failed, isPersistent } from '../../model/failure.ts';
import { indent, plain } from '../../support/text.ts';
import { describeConductorSettings } from '../../support/ticket-wording.ts';
import { localTime } from '../../support/time.ts';
import type { HandlerResult, ProjectContext } from '../context.ts';
import { decisionsText, passText } from '../render/pass.ts';
import { exitCodes } from '../reply.ts';
import { dim, lines, yellow } from '../style.ts';

export async function sync({ project, host }: ProjectContext, options: Input<'sync'>): HandlerResult {
  const view = await commands.sync.run(project, options);
  if (failed(view)) return view;
  const { problems } = view;
  // A temporary problem only delays one issue or pull request, so it does not make the pass fail.
  const needsPerson = problemsOf(view).some(isPersistent);
  const exitCode = host.signal.aborted ? exitCodes.paused : needsPerson ? exitCodes.failed : exitCodes.done;
  const keys = options.plan && view.dispatches.map(({ key }) => `tflo sync --run ${key}`);
  return {
    exitCode,
    json: view,
    problems,
    text: lines(passText(view), keys && keys.length > 0 && lines('', 'To run:', indent(lines(...keys)))),
  };
}

export async function conduct({ project, terminal }: ProjectContext): HandlerResult {
  terminal.say(lines(...describeConductorSettings(project.settings.conductor), 'Ctrl-C stops.'));
  let lastProblems = '';
  const onPass = (view: PassView) => {
    const problems = view.problems.map(({ cause, fix }) => `${cause} ${fix}`).join('\n');
    if (problems !== lastProblems && problems !== '') terminal.say(yellow(problems));
    lastProblems = problems;
    if (view.decisions.length > 0)
      terminal.say(lines(dim(`Pass at ${localTime(view.at)}`), indent(decisionsText(view))));
  };
  const ended = await commands.conduct.run(project, {}, { onPass });
  if (failed(ended)) return ended;
  const text = `${plain(ended.stopped)} \`tflo conduct\` goes on from here.`;
  return { exitCode: exitCodes.paused, json: ended, text };
}
