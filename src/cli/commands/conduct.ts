import { conduct as conductUseCase } from '../../conductor/conduct.ts';
import { rework as reworkUseCase } from '../../conductor/rework.ts';
import { sync as syncUseCase, type SyncOptions } from '../../conductor/sync.ts';
import { problemsOf } from '../../model/conductor-views.ts';
import { failed, isLasting } from '../../model/failure.ts';
import { indent, plain } from '../../support/text.ts';
import { switchesText } from '../../support/ticket-wording.ts';
import { localTime } from '../../support/time.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { decisionsText, passText } from '../render/pass.ts';
import { runReply } from '../render/run.ts';
import { exitCodes } from '../reply.ts';
import { dim, lines, yellow } from '../style.ts';

export async function rework({ project, terminal }: ProjectContext, id: string | undefined): Handled {
  return runReply(terminal, await reworkUseCase(project, id));
}

export async function sync({ project, host }: ProjectContext, options: SyncOptions): Handled {
  const view = await syncUseCase(project, options);
  if (failed(view)) return view;
  const { problems } = view;
  // What passes by itself only delays its item, and is no failure of the pass.
  const needsPerson = problemsOf(view).some(isLasting);
  const exitCode = host.signal.aborted ? exitCodes.paused : needsPerson ? exitCodes.failed : exitCodes.done;
  const keys = options.plan && view.dispatches.map(({ key }) => `tflo sync --run ${key}`);
  return {
    exitCode,
    json: view,
    problems,
    text: lines(passText(view), keys && keys.length > 0 && lines('', 'To run:', indent(lines(...keys)))),
  };
}

export async function conduct({ project, terminal }: ProjectContext): Handled {
  terminal.say(lines(...switchesText(project.settings.conductor), 'Ctrl-C stops.'));
  let lastProblems = '';
  const ended = await conductUseCase(project, (view) => {
    const problems = view.problems.map(({ cause, fix }) => `${cause} ${fix}`).join('\n');
    if (problems !== lastProblems && problems !== '') terminal.say(yellow(problems));
    lastProblems = problems;
    if (view.decisions.length > 0)
      terminal.say(lines(dim(`Pass at ${localTime(view.at)}`), indent(decisionsText(view))));
  });
  if (failed(ended)) return ended;
  const text = `${plain(ended.stopped)} \`tflo conduct\` goes on from here.`;
  return { exitCode: exitCodes.paused, json: ended, text };
}
