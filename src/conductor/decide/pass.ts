// One pass: from the world as it was read, and what is remembered, to what is to be done. Pure.
import { labelIds } from '../../model/labels.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { digest } from '../../support/text.ts';
import { alarmsOfIssue, alarmsOfPull } from './alarms.ts';
import { actsOn, jobName, type NextAction, type Decision, type JobRequest } from './decision.ts';
import { callOfIssue } from './issues.ts';
import { labelsOf, withOwnLabels } from './labelled.ts';
import { itemOf, keyOf, type Item, type Ledger, type Ref } from './ledger.ts';
import { afterClosing, blockedQueue, ejection, nextToMerge } from './merging.ts';
import { standingOf, type PullRequestStatus } from './pull-request-status.ts';
import { callOfPull, proofNotice } from './pulls.ts';
import { queueOf } from './queue.ts';
import { callOfRun, hasBegun } from './runs.ts';
import { issueRef, pullRef, type Snapshot } from './snapshot.ts';
import type { Sight } from './wrap-up.ts';

export interface Pass {
  /** With what was seen, and before any act. */
  ledger: Ledger;
  decisions: Decision[];
  waiting: { on: Ref; reason: string }[];
  /** The open pull requests that are tflo's business, and those of them that are in the queue. */
  standings: PullRequestStatus[];
  queue: PullRequestStatus[];
}

interface Case {
  item: Item;
  call: NextAction;
  alarms?: Decision[];
  /** It is closed, and nothing is left to do for it. */
  isOver?: boolean;
}

export function decidePass(scene: Snapshot, known: Ledger): Pass {
  const ledger = forThisBoard(known, scene);
  const isRead = (ref: Ref) => !scene.unread.includes(keyOf(ref));
  const standings = (scene.forge?.pulls ?? [])
    .filter((pull) => pull.state === 'open' && isRead(pullRef(pull)))
    .flatMap(
      (pull) =>
        standingOf(
          { ...itemOf(ledger, pullRef(pull)), ticket: pull.ticket?.id },
          pull,
          scene,
          ledger.forgotAt,
        ) ?? [],
    )
    .filter(
      ({ pull, item, labels }) =>
        pull.ticket ?? item.run ?? item.handedOver ?? labelIds.some((id) => labels.counts(id)),
    );
  const queue = queueOf(standings, scene);

  // Work that is nearly done comes before work that is new.
  const open = [...pullCases(standings, queue, ledger, scene), ...issueCases(standings, ledger, scene)];
  const cases = [...closedCases(open, ledger, scene), ...open].filter(({ item }) => isRead(item.ref));
  const granted = schedule(cases, scene);

  const isQueueKnown = scene.forge !== undefined && !scene.unread.some((key) => key.startsWith('pull-'));
  const blocked = isQueueKnown ? blockedQueue(queue, ledger, scene) : undefined;
  const stillQueued = ledger.blockedQueue?.filter(
    (number) => !isQueueKnown || queue.some(({ pull }) => pull.number === number),
  );
  const items = { ...ledger.items };
  for (const { item } of granted) items[keyOf(item.ref)] = item;
  const over = new Set(granted.filter(({ isOver }) => isOver).map(({ item }) => keyOf(item.ref)));
  return {
    ledger: {
      ...ledger,
      items: Object.fromEntries(
        Object.entries(items).filter(([key, item]) => !over.has(key) && !isBlank(item)),
      ),
      blockedQueue: stillQueued,
    },
    decisions: [
      ...granted.flatMap(({ call, alarms = [] }) => [...(call && 'action' in call ? [call] : []), ...alarms]),
      ...(blocked ? [blocked] : []),
    ],
    waiting: granted.flatMap(({ item, call }) =>
      call && 'waits' in call ? { on: item.ref, reason: call.waits } : [],
    ),
    standings,
    queue,
  };
}

function isBlank({ own, applying, told, run, ticket, version, approvals }: Item): boolean {
  return own.length + applying.length + told.length === 0 && !run && !ticket && !version && !approvals;
}

/** Another board's numbers, or another repository's, mean other things. */
function forThisBoard(ledger: Ledger, { board, forge, now }: Snapshot): Ledger {
  const { source = board?.source, repo = forge?.repo } = ledger;
  const isOther = {
    issue: board !== undefined && board.source !== source,
    pull: forge !== undefined && forge.repo !== repo,
  };
  const highest = board?.issues.reduce((most, { id }) => Math.max(most, ticketNumber(id)), 0);
  return {
    ...ledger,
    source: board?.source ?? source,
    repo: forge?.repo ?? repo,
    forgotAt: isOther.pull ? now : ledger.forgotAt,
    triageFrom:
      (isOther.issue ? undefined : ledger.triageFrom) ?? (highest === undefined ? undefined : highest + 1),
    items: Object.fromEntries(Object.entries(ledger.items).filter(([, { ref }]) => !isOther[ref.kind])),
  };
}

/** A run that has not begun is decided afresh, since its label may be gone by now. */
function caseOf(item: Item, sight: Sight, scene: Snapshot, otherwise: () => NextAction): Case {
  if (item.run && hasBegun(item, scene)) return { item, call: callOfRun(item, item.run, sight, scene) };
  return { item, call: otherwise() };
}

function pullCases(
  standings: readonly PullRequestStatus[],
  queue: readonly PullRequestStatus[],
  ledger: Ledger,
  scene: Snapshot,
): Case[] {
  const cases = new Map(
    standings.map((standing) => {
      const call = () => ejection(standing, scene) ?? callOfPull(standing, scene);
      const alarms = [...proofNotice(standing, scene), ...alarmsOfPull(standing, scene)];
      return [standing, { ...caseOf(standing.item, standing, scene, call), alarms }];
    }),
  );
  const free = queue.filter((each) => !cases.get(each)?.call && !hasBegun(each.item, scene));
  const isMerging = Object.values(ledger.items).some(
    ({ run, ref }) => run?.job === 'merge' && scene.live.includes(keyOf(ref)),
  );
  const next = isMerging ? undefined : nextToMerge(queue, free, scene);
  const merge: JobRequest = {
    run: { job: 'merge' },
    reason: 'It is approved and green, and next in the queue.',
  };
  return [...cases].map(([standing, each]) => (standing === next ? { ...each, call: merge } : each));
}

function issueCases(standings: readonly PullRequestStatus[], ledger: Ledger, scene: Snapshot): Case[] {
  const isPlanning = Object.values(ledger.items).some(
    (item) => item.run?.job === 'plan-agent' && item.run.problem === undefined,
  );
  const triageFrom = (isPlanning ? undefined : (scene.settings.triageFrom ?? ledger.triageFrom)) ?? Infinity;
  const isUnderWay = (id: string) =>
    ledger.items[keyOf({ kind: 'issue', id })]?.run !== undefined ||
    standings.some(({ pull }) => pull.ticket?.id === id);
  return (scene.board?.issues ?? []).map((issue) => {
    const applied = issue.provenance?.applied ?? [];
    const item = withOwnLabels(itemOf(ledger, issueRef(issue)), applied);
    const sight = { labels: labelsOf(item, issue.labels, applied, scene) };
    const call = () => callOfIssue(issue, item, { scene, standings, triageFrom });
    return { ...caseOf(item, sight, scene, call), alarms: alarmsOfIssue(issue, item, scene, isUnderWay) };
  });
}

function closedCases(open: readonly Case[], ledger: Ledger, scene: Snapshot): Case[] {
  const closed = (scene.forge?.pulls ?? []).filter(({ state }) => state !== 'open');
  const unnoted = closed
    .filter(({ ticket, state }) => ticket && ticket.fate !== state)
    .map((pull) => itemOf(ledger, pullRef(pull)));
  const seen = new Set(open.map(({ item }) => keyOf(item.ref)));
  const items = new Map([...unnoted, ...Object.values(ledger.items)].map((item) => [keyOf(item.ref), item]));
  return [...items].flatMap(([key, item]): Case[] => {
    const { kind, id } = item.ref;
    if (seen.has(key) || !(kind === 'issue' ? scene.board : scene.forge)) return [];
    const pull = kind === 'pull' ? scene.forge?.pulls.find(({ number }) => String(number) === id) : undefined;
    if (item.run && hasBegun(item, scene)) return [{ item, call: callOfRun(item, item.run, {}, scene) }];
    // A list can lag behind what tflo has just made, and what it remembers of that must not be lost.
    if (pull?.state === 'open' || (item.applying.length > 0 && kind === 'issue' && item.own.length === 0))
      return [{ item, call: undefined }];
    const call = pull ? afterClosing({ ...pull, state: pull.state }, item, ledger, scene) : 'over';
    return [
      call === 'over'
        ? { item, call: undefined, isOver: true }
        : { item: { ...item, ticket: pull?.ticket?.id }, call },
    ];
  });
}

/** Turns wishes into starts, as far as there is room. A merge needs none, and what has failed to begin goes last. */
function schedule(cases: readonly Case[], scene: Snapshot): Case[] {
  const wishOf = ({ call }: Case) => (call && 'run' in call ? call : undefined);
  const rank = ({ item }: Case) =>
    hasBegun(item, scene) ? 0 : !item.run ? 2 : item.run.problem === undefined ? 1 : 3;
  const isAble = (wish: JobRequest | undefined) =>
    wish && wish.run.job !== 'merge' && scene.unable[wish.run.job] === undefined;
  const busy = cases.filter(
    ({ item }) => item.run?.job !== 'merge' && scene.live.includes(keyOf(item.ref)),
  ).length;
  const chosen = cases
    .filter((each) => isAble(wishOf(each)))
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, Math.max(scene.settings.parallel - busy, 0));

  return cases.map((each) => {
    const { item } = each;
    const wish = wishOf(each);
    if (wish && (chosen.includes(each) || (wish.run.job === 'merge' && scene.unable.merge === undefined)))
      return { ...each, call: start(item, wish, scene) };
    const kept = hasBegun(item, scene) || wish ? item : { ...item, run: undefined };
    const waits =
      wish &&
      `It is due for ${jobName(wish.run.job, scene)}. ${scene.unable[wish.run.job] ?? 'Another dispatch must end first.'}`;
    return { ...each, item: kept, call: waits === undefined ? each.call : { waits } };
  });
}

function start(item: Item, { run, reason, acts = [] }: JobRequest, scene: Snapshot): Decision {
  const { name, decide } = actsOn(item.ref, scene);
  const { job } = run;
  const isSame = item.run?.job === job && item.run.labelId === run.labelId;
  const { marker, startedAt } =
    isSame && item.run ? item.run : { marker: digest(scene.seed + keyOf(item.ref)), startedAt: scene.now };
  const what = job === 'merge' ? 'Merge it' : job === 'restack' ? 'Restack it' : `Run ${name(job)}`;
  const action = hasBegun(item, scene) ? 'Take up its work again' : what;
  return decide(action, reason, ...acts, { kind: 'start', on: item.ref, run: { ...run, marker, startedAt } });
}
