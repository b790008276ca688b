// Simulates a forge, its users and tflo's jobs in memory, around the conductor's real `decidePass`. A pass
// sees only what GitHub would show. The simulation knows more, such as who really approved which diff, so a
// test can check each decision against that.
import { ledgerAfter, ledgerBefore } from '../../src/conductor/decide/decision.ts';
import { emptyLedger, keyOf, ledgerSchema } from '../../src/conductor/decide/ledger.ts';
import { decidePass } from '../../src/conductor/decide/pass.ts';
import { conductorSetting } from '../../src/model/conductor-settings.ts';
import { workLabels } from '../../src/model/labels.ts';

/** The logins with write access. tflo uses the token of `owner`, unless it runs as an app. */
const collaborators = ['owner', 'maintainer'];

export function simulate({ settings = {}, isApp = false, hasPushRecord = true, onStart = () => {} } = {}) {
  const data = {
    issues: [],
    pulls: [],
    work: {},
    posts: [],
    labelActs: [],
    ledger: emptyLedger,
    atMs: 0,
    ids: 0,
  };
  const tick = () => new Date((data.atMs += 1000)).toISOString();
  const newId = () => String(++data.ids);
  const find = (number) => [...data.issues, ...data.pulls].find((item) => item.number === Number(number));
  const blank = (fields) => ({
    number: data.issues.length + data.pulls.length + 1,
    state: 'open',
    labels: new Map(),
    updatedAt: tick(),
    ...fields,
  });

  function label(item, name, by) {
    if (item.labels.has(name)) return;
    const applied = { id: newId(), by, at: (item.updatedAt = tick()), head: item.head, diff: item.diff };
    item.labels.set(name, applied);
    if (collaborators.includes(by)) item.vouchedAt = applied.at;
  }

  const people = {
    label,
    unlabel: (item, name) => void item.labels.delete(name),
    openIssue: (by) => data.issues[data.issues.push(blank({ by })) - 1],
    editIssue(issue) {
      if (!collaborators.includes(issue.by)) issue.editedAt = tick();
    },
    openPull(fields = {}) {
      const pull = blank({
        head: newId(),
        diff: newId(),
        reviews: new Map(),
        checks: [],
        base: 'main',
        ...fields,
      });
      if (pull.ticket) Object.assign(pull.ticket, { firstHead: pull.head, reworks: 0, handled: [] });
      return data.pulls[data.pulls.push(pull) - 1];
    },
    push: (pull, keepsDiff) =>
      void Object.assign(pull, {
        head: newId(),
        diff: keepsDiff ? pull.diff : newId(),
        checks: [],
        updatedAt: tick(),
      }),
    review: (pull, by, approves) =>
      void pull.reviews.set(by, { id: newId(), at: tick(), approves, commit: pull.head, diff: pull.diff }),
    retarget: (pull) =>
      void Object.assign(pull, { base: `base-${newId()}`, diff: newId(), baseChangedAt: tick() }),
    close: (pull) => void (pull.state = { open: 'closed', closed: 'open' }[pull.state] ?? pull.state),
    dismiss: (pull, by) => void pull.reviews.delete(by),
    ci: (pull, ...statuses) =>
      void (pull.checks = statuses.map((status, index) => ({ name: `check ${index}`, status }))),
    wait: (hours) => void (data.atMs += hours * 3_600_000),
  };

  const applied = (item) =>
    [...item.labels].map(([name, { id, by, at, head }]) => ({
      ...{ name, id, at },
      isByCollaborator: collaborators.includes(by) || (by === 'tflo' && !isApp),
      isByMe: by === 'tflo' || (by === 'owner' && !isApp),
      commit: hasPushRecord ? head : undefined,
    }));
  const common = (item) => ({
    title: `Item ${item.number}`,
    url: `https://example.com/${item.number}`,
    labels: [...item.labels.keys()],
    updatedAt: item.updatedAt,
  });

  function snapshot() {
    const issues = data.issues
      .filter(({ state }) => state === 'open')
      .map((issue) => ({
        ...common(issue),
        ...{ id: String(issue.number), key: String(issue.number), isWaiting: !issue.work, work: issue.work },
        blockers: (issue.blockers ?? []).filter((id) => find(id).state === 'open'),
        provenance: {
          isByCollaborator: collaborators.includes(issue.by),
          editedAt: issue.editedAt,
          applied: applied(issue),
        },
      }));
    const pulls = data.pulls.map((pull) => ({
      ...common(pull),
      ...{
        number: pull.number,
        state: pull.state,
        head: pull.head,
        base: pull.base,
        branch: `branch-${pull.number}`,
      },
      ...{
        isDraft: Boolean(pull.isDraft),
        isFork: Boolean(pull.isFork),
        ticket: pull.ticket && { ...pull.ticket },
      },
      change: pull.isFork ? undefined : { diff: pull.diff, risks: pull.risks ?? [] },
      details: {
        applied: applied(pull),
        reviews: [...pull.reviews].map(([by, verdict]) => ({
          ...verdict,
          by,
          isByCollaborator: collaborators.includes(by),
        })),
        checks: pull.checks,
        isQueued: Boolean(pull.isQueued),
        baseChangedAt: pull.baseChangedAt,
      },
    }));
    const runs = Object.values(data.ledger.items).filter(({ run }) => data.work[run?.marker]);
    return {
      ...{ now: tick(), seed: newId(), running: [], unreadable: [], unavailable: {} },
      settings: conductorSetting.parse({ triageFrom: 1, parallel: 16, ...settings }),
      board: { source: 'board', issues },
      forge: { repo: 'repo', pulls },
      runs: Object.fromEntries(
        runs.map(({ ref, run }) => [keyOf(ref), { state: data.work[run.marker], at: run.startedAt }]),
      ),
    };
  }

  /** Finishes a job at once. It succeeds unless the issue or pull request has a field that says otherwise. */
  function runJob(item, { job, marker }, key) {
    const end = (outcome, work) =>
      void (data.work[marker] = { phase: 'idle', pending: [], outcome, work: { marker, ...work } });
    if (job === 'merge') {
      item.state = 'merged';
      if (item.ticket && find(item.ticket.id)) find(item.ticket.id).state = 'closed';
      data.ledger.items[key].run.ending = { kind: 'merged', why: 'Merged.' };
    } else if (job === 'needs-rework' || job === 'restack') {
      people.push(item, job === 'restack');
      const reworks = item.ticket.reworks + Number(job === 'needs-rework');
      const handled = [...item.reviews.values()].map(({ id }) => id);
      Object.assign(
        item.ticket,
        { reworks, handled, firstHead: undefined },
        job === 'restack' && { parent: undefined },
      );
      if (job === 'restack') item.base = 'main';
      end(
        { kind: 'pull-request', number: item.number, url: '' },
        { id: item.ticket.id, rework: { kind: job.replace('needs-', ''), count: reworks } },
      );
    } else if (workLabels.includes(job)) {
      item.work = 'ended';
      const { number } = people.openPull({ ticket: { id: String(item.number) } });
      end({ kind: 'pull-request', number, url: '' }, { id: String(item.number), title: '' });
    } else {
      if (job === 'review-agent') item.agentSaid = item.isFlawed ? undefined : item.diff;
      const triaged = job === 'needs-triage' && { type: 'bug', size: item.size ?? 'small' };
      end({ kind: 'comment', ...triaged, isRefusal: item.isFlawed }, { subject: { head: item.head } });
    }
  }

  function perform(effect) {
    const item = effect.on && find(effect.on.id);
    if (effect.kind === 'label') {
      if (item.labels.has(effect.name) !== effect.isOn)
        data.labelActs.push({ number: item.number, name: effect.name, isOn: effect.isOn });
      (effect.isOn ? label : people.unlabel)(item, effect.name, 'tflo');
    }
    if (effect.kind === 'post' && !data.posts.some(({ key }) => key === effect.message.key))
      data.posts.push(effect.message);
    if (effect.kind === 'settle')
      for (const { ticket } of data.pulls) if (ticket?.id === effect.ticket) ticket.fate = effect.fate;
  }

  /**
   * Runs one pass. `dieAfter` simulates a crash after that many effects, before the ledger records the last
   * one.
   */
  function pass({ dieAfter = Infinity } = {}) {
    const save = (ledger) => void (data.ledger = ledgerSchema.parse(JSON.parse(JSON.stringify(ledger))));
    const decided = decidePass(snapshot(), data.ledger);
    save(decided.ledger);
    const effects = decided.decisions.flatMap((decision) => decision.effects);
    const starts = effects.filter(({ kind }) => kind === 'start');
    for (const { on, run } of starts) onStart(find(on.id), run.job, data);
    for (const [index, effect] of effects.entries()) {
      save(ledgerBefore(data.ledger, effect));
      perform(effect);
      if (index + 1 >= dieAfter) return decided;
      save(ledgerAfter(data.ledger, effect));
    }
    for (const { on, run } of starts) runJob(find(on.id), run, keyOf(on));
    return decided;
  }

  /**
   * Runs passes until one decides nothing. Returns all decisions, or undefined if the passes never stop
   * deciding.
   */
  function settle() {
    const decisions = [];
    for (let count = 0; count < 100; count++) {
      const decided = pass().decisions;
      if (decided.length === 0) return decisions;
      decisions.push(...decided);
    }
    return undefined;
  }

  return { data, ...people, pass, settle, snapshot, collaborators };
}
