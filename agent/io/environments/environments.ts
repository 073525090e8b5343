// The environment in which each code runs on this agent, and whether it has changed since anyone was told.
import { type Code, projectOf } from '#shared/model/code';
import { type Environment, environmentKeyOf } from '#shared/model/environment';
import { timing } from '#shared/model/limits';
import { hashData } from '#shared/node/hash';
import { codeOf, messageOf } from '#shared/util/errors';
import type { Finding } from '#shared/wire/protocol';
import type { Launch } from '../launch.ts';
import { type InputState, inputState } from './inputs.ts';
import { isFresh, type Listing, listPackages } from './packages.ts';

export interface EnvironmentsOptions {
  /** How the code would start Python. Null if it would find none, and undefined until its `setup` has run. */
  pythonOf(code: Code): Launch | null | undefined;
  onChange(): void;
}

interface Entry {
  finding?: Finding;
  listing?: Listing;
  /** Until then, a shard takes the finding as it is. */
  trustedUntilMs: number;
  looking?: Promise<Finding>;
}

/** A finding is trusted for this many times as long as checking it took, which bounds what checking costs. */
const TRUST = 20;
const SOURCE = /\.(py|so|pyd)$/;
const MOST_ENTRIES = 200;

const identityOf = (finding: Finding): string =>
  'environment' in finding ? finding.environment.id : JSON.stringify(finding);

const shortHash = (data: unknown): string => hashData(data).slice(0, 12);

export class Environments {
  /** Grows whenever an environment changes. A process that started before then may have loaded the old one. */
  generation = 0;
  readonly #options: EnvironmentsOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #keys = new WeakMap<Code, string | undefined>();
  readonly #inputs = new Map<string, InputState>();

  constructor(options: EnvironmentsOptions) {
    this.#options = options;
  }

  #entryOf(code: Code): Entry | undefined {
    if (!this.#keys.has(code)) this.#keys.set(code, environmentKeyOf(code));
    const key = this.#keys.get(code);
    if (key === undefined) return undefined;
    const known = this.#entries.get(key);
    if (known) return known;
    const [oldest = ''] = this.#entries.keys();
    if (this.#entries.size >= MOST_ENTRIES && this.#entries.delete(oldest)) this.generation++;
    const entry = { trustedUntilMs: 0 };
    this.#entries.set(key, entry);
    return entry;
  }

  /** As it is now, for a new study. */
  async inspect(code: Code): Promise<Finding> {
    const entry = this.#entryOf(code) ?? { trustedUntilMs: 0 };
    // A look that is under way may have passed a file before it changed.
    await entry.looking;
    return this.#look(code, entry);
  }

  /** As it was a moment ago, for a shard. Undefined for code that has none. */
  current(code: Code): Finding | Promise<Finding> | undefined {
    const entry = this.#entryOf(code);
    if (!entry) return undefined;
    const { finding, trustedUntilMs } = entry;
    return finding && 'environment' in finding && performance.now() < trustedUntilMs
      ? finding
      : this.#look(code, entry);
  }

  #look(code: Code, entry: Entry): Promise<Finding> {
    entry.looking ??= this.#find(code, entry).then((finding) => {
      const earlier = entry.finding;
      const hasChanged = earlier !== undefined && identityOf(earlier) !== identityOf(finding);
      Object.assign(entry, { finding, looking: undefined });
      if (hasChanged && 'environment' in earlier) this.generation++;
      if (hasChanged) this.#options.onChange();
      return finding;
    });
    return entry.looking;
  }

  async #find(code: Code, entry: Entry): Promise<Finding> {
    const startedAtMs = performance.now();
    const inputs: Record<string, string> = {};
    for (const path of projectOf(code)?.inputs ?? []) {
      try {
        const state = await inputState(path, this.#inputs.get(path));
        this.#inputs.set(path, state);
        inputs[path] = state.digest;
      } catch (error) {
        return {
          lacks:
            codeOf(error) === 'ENOENT'
              ? `${path} does not exist`
              : `${path} cannot be read (${codeOf(error) ?? messageOf(error)})`,
        };
      }
    }
    const launch = this.#options.pythonOf(code);
    if (launch === undefined) return { unprepared: true };
    const listingAtMs = performance.now();
    if (!launch) entry.listing = undefined;
    else if (!entry.listing || !isFresh(entry.listing, launch)) entry.listing = await listPackages(launch);
    const onceMs = performance.now() - listingAtMs;
    const editable = await this.#liveSources(code, entry.listing);
    const costMs = performance.now() - startedAtMs - onceMs;
    entry.trustedUntilMs = performance.now() + Math.max(timing.environmentMs, TRUST * costMs);
    const { python = null, packages = {} } = entry.listing ?? {};
    const software = shortHash([python, packages, ...(editable ? [editable] : [])]);
    const id = Object.keys(inputs).length > 0 ? `${software}-${shortHash(inputs)}` : software;
    return { environment: { id, python, packages, ...(editable && { editable }), inputs } };
  }

  /** An editable install keeps its version as its code changes. One that the snapshot has a copy of is not imported. */
  async #liveSources(code: Code, listing: Listing | undefined): Promise<Environment['editable']> {
    const { modules } = projectOf(code) ?? {};
    const hashes: Record<string, string> = {};
    for (const [name, path] of Object.entries((modules && listing?.editable) ?? {})) {
      if (path === null || Object.hasOwn(modules ?? {}, name)) continue;
      const key = `source ${path}`;
      const state = await inputState(path, this.#inputs.get(key), { only: SOURCE }).catch(() => undefined);
      if (state) this.#inputs.set(key, state);
      hashes[name] = state?.digest.slice(0, 8) ?? 'missing';
    }
    return Object.keys(hashes).length > 0 ? hashes : undefined;
  }

  /** The snapshot's folders that must come first on Python's path, or the live copy of their modules would run. */
  importFolders(code: Code): string[] {
    const editable = this.#entryOf(code)?.listing?.editable ?? {};
    return Object.entries(projectOf(code)?.modules ?? {}).flatMap(([name, folder]) =>
      Object.hasOwn(editable, name) ? folder : [],
    );
  }
}
