import { customAlphabet } from 'nanoid';

/** A random id, 5 bits a character. It never reads as a flag, and has no look-alike characters. */
export const randomId: (length?: number) => string = customAlphabet('0123456789abcdefghjkmnpqrstvwxyz', 10);

export const randomSecret = (): string => randomId(32);

/** A token starts with its pool's id, which is no secret and outlasts any change of address or certificate. */
export const poolIdOf = (token: string): string => /^([0-9a-z]+)_/.exec(token)?.[1] ?? 'pool';

export const randomToken = (poolId: string = randomId(8)): string => `${poolId}_${randomSecret()}`;
