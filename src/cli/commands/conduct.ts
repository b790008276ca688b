// The handlers of the conductor's commands: `sync` runs one pass, and `conduct` runs passes until it is stopped.
import { commands, type Input } from '../../api/commands.ts';
import { problemsOf, type PassView, type PullView, type SubjectView } from '../../model/conductor-views.ts';
import { failed, isPersistent } from '../../model/failure.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { describeConductorSettings, formatId } from '../../support/ticket-wording.ts';
import { localTime } from '../../support/time.ts';
import { exitCodes, type HandlerResult, type ProjectContext } from '../reply.ts';
import { bold, dim, lines, red, yellow } from '../style.ts';
import { columns, type Cell } from '../table.ts';

export async function sync({ project, host }: ProjectContext, options: Input<'sync'>): HandlerResult {
  const pass = await commands.sync.run(project, options);
  if (failed(pass)) return pass;
  const { problems } = pass;
  // A temporary problem only delays one issue or pull request, so it does not make the pass fail.
  const needsPerson = problemsOf(pass).some(isPersistent);
  const exitCode = host.signal.aborted ? exitCodes.paused : needsPerson ? exitCodes.failed : exitCodes.done;
  const jobCommands = options.plan && pass.dispatches.map(({ key }) => `tflo sync --run ${key}`);
  return {
    exitCode,
    json: pass,
    problems,
    text: lines(
      passText(pass),
      jobCommands && jobCommands.length > 0 && lines('', 'To run:', indent(lines(...jobCommands))),
    ),
  };
}

export async function conduct({ project, terminal }: ProjectContext): HandlerResult {
  terminal.say(lines(...describeConductorSettings(project.settings.conductor), 'Ctrl-C stops.'));
  let lastProblems = '';
  const onPass = (pass: PassView) => {
    const problems = pass.problems.map(({ cause, fix }) => `${cause} ${fix}`).join('\n');
    if (problems !== lastProblems && problems !== '') terminal.say(yellow(problems));
    lastProblems = problems;
    if (pass.decisions.length > 0)
      terminal.say(lines(dim(`Pass at ${localTime(pass.at)}`), indent(decisionsText(pass))));
  };
  const ended = await commands.conduct.run(project, {}, { onPass });
  if (failed(ended)) return ended;
  const text = `${plain(ended.stopped)} \`tflo conduct\` goes on from here.`;
  return { exitCode: exitCodes.paused, json: ended, text };
}

const subjectCell = (subject: SubjectView | null): Cell =>
  subject
    ? { text: `${subject.kind === 'pull' ? 'PR' : 'Issue'} ${formatId(subject.id)}`, url: subject.url }
    : 'Queue';

const section = (heading: string, rows: readonly (readonly Cell[])[]) =>
  rows.length > 0 && lines('', bold(heading), indent(columns(rows)));

function decisionsText({ decisions }: PassView): string {
  return columns(
    decisions.flatMap(({ item, action, reason, problem }) => [
      [subjectCell(item), `${action}. ${reason}`],
      ...(problem ? [['', { text: `Left for the next pass. ${problem.cause}`, style: red }]] : []),
    ]),
  );
}

function pullRow({ number, url, title, place: queuePlace, status }: PullView): Cell[] {
  return [
    { text: `#${number}`, url },
    queuePlace === null ? '' : `queue ${queuePlace}`,
    `${oneLine(title, 60)}: ${status}`,
  ];
}

function passText(pass: PassView): string {
  const { isDryRun, decisions, dispatches: jobs, waiting, pulls } = pass;
  const heading = isDryRun ? 'A pass would now' : 'Done';
  return lines(
    decisions.length > 0 ? lines('', bold(`${heading}:`), indent(decisionsText(pass))) : undefined,
    decisions.length + jobs.length === 0 && 'Nothing to do.',
    section(
      'Dispatched:',
      jobs.flatMap(({ item, job, result }) => (result === null ? [] : [[subjectCell(item), job, result]])),
    ),
    section(
      'Waiting:',
      waiting
        .filter(({ item }) => item.kind === 'issue')
        .map(({ item, reason }) => [subjectCell(item), `${oneLine(item.title, 60)}: ${reason}`]),
    ),
    section('Pull requests:', pulls.map(pullRow)),
  ).trimStart();
}
