import { customAlphabet } from 'nanoid';

/** A random id, 5 bits a character. It never reads as a flag, and has no look-alike characters. */
export const randomId: (length?: number) => string = customAlphabet('0123456789abcdefghjkmnpqrstvwxyz', 10);

export const randomSecret = (): string => randomId(32);
