// What a person should hear of although nothing is held for it. Each sounds once.
import { labelIdOf, isOneOf, sizeLabels } from '../../model/labels.ts';
import { inline } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { actsOn, type Decision } from './decision.ts';
import type { Item } from './ledger.ts';
import { noCi, type PullRequestStatus } from './pull-request-status.ts';
import { hoursSince, type IssueSeen, type Snapshot } from './snapshot.ts';

/** `isShown` puts it on the item too. That would end an item's idleness, and a question is there already. */
type Alarm = false | undefined | '' | { key: string; why: string; isShown?: boolean };

const maxSetbacks = 3;

const span = (hours: number) =>
  hours > 24 && hours % 24 === 0 ? plural(hours / 24, 'day') : plural(hours, 'hour');

function sound(item: Item, scene: Snapshot, alarms: Alarm[]): Decision[] {
  const { post, comment, emit, decide } = actsOn(item.ref, scene);
  return alarms.flatMap((alarm) => {
    if (!alarm || item.told.includes(alarm.key)) return [];
    const { key, why, isShown } = alarm;
    return decide('Escalate', why, isShown && comment(key, inline(why)), post(key, why, true), emit(key));
  });
}

function late({ run }: Item, { now, settings: { escalate } }: Snapshot): Alarm {
  return (
    run &&
    hoursSince(run.startedAt, now) >= escalate.dispatchHours && {
      key: `late ${run.marker}`,
      why: `Its dispatch has had no result for ${span(escalate.dispatchHours)}. ${run.problem ?? ''}`.trim(),
    }
  );
}

function idle(item: Item, updatedAt: string | undefined, { now, settings: { escalate } }: Snapshot): Alarm {
  return (
    !item.run &&
    updatedAt &&
    hoursSince(updatedAt, now) >= escalate.idleHours && {
      key: `idle ${updatedAt}`,
      why: `Nothing has happened to it for ${span(escalate.idleHours)}.`,
    }
  );
}

export function alarmsOfIssue(
  issue: IssueSeen,
  item: Item,
  scene: Snapshot,
  isUnderWay: (id: string) => boolean,
): Decision[] {
  const { applied = [] } = issue.provenance ?? {};
  const ids = issue.labels.map((name) => labelIdOf(name, scene.settings.labels));
  // An outsider's label asks for nobody's attention.
  const isVouched = item.told.includes('seen') || applied.some(({ isByWriter }) => isByWriter);
  const isConducted =
    item.partsLeft !== undefined || (isVouched && ids.some((id) => id && !isOneOf(sizeLabels, id)));
  const isIdle = isConducted && !issue.blockers.some(isUnderWay);
  return sound(item, scene, [late(item, scene), isIdle && idle(item, issue.updatedAt, scene)]);
}

/** Nothing else would tell anyone of these, since the pull request never gets as far as the queue. */
function stalled({ pull, item, checks, details, isApproved }: PullRequestStatus): Alarm[] {
  const outsiders = details.verdicts.filter(({ approves, isByWriter }) => !approves && !isByWriter);
  const why =
    'It is approved, but someone without write access has asked for changes. Dismiss that review to go on.';
  return [
    isApproved && outsiders.length > 0 && { key: 'outsider-objects', why },
    isApproved && checks === 'unknown' && { key: `no-ci ${pull.head}`, why: details.checksProblem ?? noCi },
    (item.setbacks ?? 0) >= maxSetbacks && {
      key: 'setbacks',
      why: `Its merge has come to nothing ${maxSetbacks} times. The base may move faster than the checks run.`,
    },
  ];
}

export function alarmsOfPull(standing: PullRequestStatus, scene: Snapshot): Decision[] {
  const { pull, item, checks } = standing;
  const { redHours } = scene.settings.escalate;
  const { redSince, version } = item;
  const risks = (version?.risks ?? []).map((why) => ({
    key: `risk ${why.replace(/\d+/g, '')}`,
    why,
    isShown: true,
  }));
  const red = redSince &&
    checks === 'failed' &&
    hoursSince(redSince, scene.now) >= redHours && {
      key: `red-since ${redSince}`,
      why: `Its CI has been red for ${span(redHours)}.`,
      isShown: true,
    };
  return sound(item, scene, [
    late(item, scene),
    red,
    ...risks,
    ...(scene.settings.merge ? stalled(standing) : []),
    idle(item, pull.updatedAt, scene),
  ]);
}
