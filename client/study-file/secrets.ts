import type { Secrets } from '#shared/model/shard';
import { InputError } from '#shared/util/errors';

/** The values of a study's `secrets`, from the submitter's environment. */
export function readSecrets(names: readonly string[] = [], env: NodeJS.ProcessEnv): Secrets {
  const secretOf = (name: string): [string, string] => {
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value) return [name, value];
    throw new InputError(
      `The study's "secrets" lists ${name}, which is ${value === undefined ? 'not set' : 'empty'} here. Set it in this shell first: export ${name}=...`,
    );
  };
  return Object.fromEntries(names.map(secretOf));
}
