// The items of a study that lack an attempt, and that an agent may take.
import {
  allowedVenues,
  belongsElsewhere,
  boundClasses,
  hasFailures,
  isMissing,
  isOpenTo,
  leasesOf,
  openVenues,
} from './fit.ts';
import type { Agent, Group, OpenStudy, State, WorkItem } from './state.ts';
import type { Venue } from './venues.ts';

/** Whether all of it is done or under way on one device class, and has no reason to move. */
function isCovered(state: State, group: Group): boolean {
  if (hasFailures(group) || group.study.memoryNeeds.size > 0) return false;
  let running: string | undefined;
  for (const item of group.items) {
    for (const { attempt } of leasesOf(state, item)) {
      running ??= attempt.deviceClass;
      if (attempt.deviceClass !== running) return false;
    }
  }
  return running !== undefined && !group.items.some((item) => isMissing(state, item, running));
}

/** Call it before placing work. A group that needs an attempt again gets its old place in the line. */
export function refreshWanting(state: State, study: OpenStudy): void {
  if ([...study.toRecheck].some((group) => !study.wanting.has(group) && !isCovered(state, group)))
    study.wanting = new Set(study.groups);
  study.toRecheck.clear();
}

export function noteAssigned(state: State, { group }: WorkItem): void {
  if (isCovered(state, group)) group.study.wanting.delete(group);
}

export interface Opening {
  group: Group;
  /** Where on the agent its missing items may run. */
  venues: Venue[];
  /** It is tied to a device class. */
  isBound: boolean;
}

/** In the order that they should run. */
export function* openings(state: State, study: OpenStudy, agent: Agent): Generator<Opening> {
  for (const group of study.wanting) {
    if (isCovered(state, group)) {
      study.wanting.delete(group);
      continue;
    }
    const open = openVenues(agent, group);
    const lacking = open.filter(({ deviceClass }) =>
      group.items.some((item) => isOpenTo(state, item, agent, deviceClass)),
    );
    if (lacking.length === 0) continue;
    const bound = boundClasses(state, group);
    const venues = allowedVenues(open, bound).filter((venue) => lacking.includes(venue));
    if (venues.length > 0 && !belongsElsewhere(state, group, agent, bound))
      yield { group, venues, isBound: bound.length > 0 };
  }
}
