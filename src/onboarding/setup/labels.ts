// The labels that set-up creates on the tracker and the forge.
import { findTracker } from '../../integrations/providers.ts';
import { failed, type Result } from '../../model/failure.ts';
import { isForIssues, isForPulls, labelIds, labelName } from '../../model/labels.ts';
import type { LabelId, LabelSpec } from '../../model/labels.ts';
import type { Project } from '../../model/project.ts';
import { withTemporaryAdapters } from '../connections.ts';

/** Purple labels start work, and blue ones ask for advice. Green shows progress, and red waits for a person. */
const styles: Record<LabelId, [LabelSpec['colour'], description: string]> = {
  'needs-triage': ['blue', 'tflo sets its type and size, and notes likely duplicates'],
  'enrich-agent': ['blue', 'tflo comments with criteria and the code concerned'],
  'plan-agent': ['blue', 'tflo splits it into parts, with their dependencies'],
  'review-agent': ['blue', 'tflo posts a review with comments on lines'],
  'security-agent': ['blue', 'tflo reviews its security, and sends the details to the security channel'],
  agent: ['purple', 'tflo implements it, proves it and opens a pull request'],
  'research-agent': ['purple', 'tflo works on it as research'],
  'design-agent': ['purple', 'tflo works on it as a design'],
  'docs-agent': ['purple', 'tflo works on it as documentation'],
  'refactor-agent': ['purple', 'tflo works on it as a refactoring'],
  'test-agent': ['purple', 'tflo works on it, and may change only tests'],
  'needs-rework': ['yellow', 'tflo answers the review or the failed checks, proves it again and pushes'],
  triaged: ['green', 'tflo has set its type and size'],
  'merge-ready': ['green', "It is in tflo's merge queue"],
  'needs-restack': ['red', 'A person must bring it up to date with its base, and then remove this label'],
  'needs-human': ['red', 'tflo holds it until a person removes this label'],
  'complexity:small': ['sky', 'A small change'],
  'complexity:medium': ['sky', 'A change of medium size'],
  'complexity:large': ['sky', 'A large change, which tflo does not start by itself'],
};

export interface LabelReport {
  /** Each name appears once, even if the tracker and the forge share their labels. */
  names: string[];
  warnings: string[];
}

/** Says which services get labels. Without the conductor, only the labels that stand for lists are made. */
export interface LabelPlan {
  tracker: boolean;
  forge: boolean;
  hasConductor: boolean;
}

/** `project` must have the new settings. The plan omits a service that has every label or cannot be reached. */
export async function previewLabels(
  project: Project,
  hasConductor: boolean,
): Promise<LabelReport & { plan: LabelPlan }> {
  const tracker = hasConductor || findTracker(project.settings.tracker.kind)?.tracker.hasListLabels === true;
  const found = await ensureLabels(project, { tracker, forge: hasConductor, hasConductor }, true);
  const hasMissingLabels = (names: Result<string[]>) => !failed(names) && names.length > 0;
  return {
    ...toReport(found),
    plan: { tracker: hasMissingLabels(found[0]), forge: hasMissingLabels(found[1]), hasConductor },
  };
}

export async function createLabels(project: Project, plan: LabelPlan): Promise<LabelReport> {
  return toReport(await ensureLabels(project, plan, false));
}

type Outcomes = [tracker: Result<string[]>, forge: Result<string[]>];

async function ensureLabels(project: Project, plan: LabelPlan, isPreview: boolean): Promise<Outcomes> {
  if (!plan.tracker && !plan.forge) return [[], []];
  const specs = (isWanted: (id: LabelId) => boolean) =>
    labelIds
      .filter((id) => plan.hasConductor && isWanted(id))
      .map((id) => ({
        name: labelName(id, project.settings.conductor.labels),
        colour: styles[id][0],
        description: styles[id][1],
      }));

  return withTemporaryAdapters(project, async (adapters) => {
    async function onTracker() {
      const tracker = await adapters.tracker();
      return failed(tracker) ? tracker : tracker.ensureLabels(specs(isForIssues), { isPreview });
    }
    async function onForge() {
      const services = await adapters.services();
      const forge = failed(services) ? services : await services.forge();
      return failed(forge) ? forge : (forge.pulls?.ensureLabels(specs(isForPulls), { isPreview }) ?? []);
    }
    // They run one after the other, because both may be the same repository.
    return [plan.tracker ? await onTracker() : [], plan.forge ? await onForge() : []];
  });
}

function toReport(outcomes: Outcomes): LabelReport {
  const warnings = outcomes
    .filter(failed)
    .map(({ cause, fix }) => `Some labels may be missing. ${cause} ${fix} \`tflo init\` then creates them.`);
  return {
    names: [...new Set(outcomes.flatMap((names) => (failed(names) ? [] : names)))],
    warnings: [...new Set(warnings)],
  };
}
