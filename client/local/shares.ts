// How `run` shares one machine out among its agents.

/** A slot per core in all, and at least one each. */
export const shareCores = (cores: number, agents: number): number[] =>
  Array.from({ length: agents }, (_, index) =>
    Math.max(1, Math.floor((cores + agents - 1 - index) / agents)),
  );

/** Dealt round. Agents share cards only where there are too few to give each its own. */
export const shareGpus = <Gpu>(gpus: readonly Gpu[], agents: number, index: number): Gpu[] =>
  gpus.filter((_, number) => number % agents === index % Math.min(agents, gpus.length));
