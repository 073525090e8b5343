// The words that count a run's progress, as patterns.

export const GLOBAL_STEP = 'global[_ ]step';
export const STEP = 'step|iter|iteration';
export const EPOCH = 'epoch';

// The rest also stand in prose, in settings and for the length of an episode.
export const UPDATE = 'it|itr|update|timestep';
export const STEPS_SO_FAR = '(?:total|num)[_ ]timesteps|num_updates|global_steps|env[_ ]steps?|iter_num';
export const ROUND = 'episode|ep|round|generation|gen';
export const PLURAL = '(?:time)?steps|iters|iterations|epochs|episodes';
export const AMOUNT = 'updates|rounds|(?:total|train)[_ ]steps';

export const anyOf = (...words: string[]): RegExp => new RegExp(`^(?:${words.join('|')})$`, 'i');
