// What a run finds on its agent: the interpreter, its packages' versions, and the state of the study's `inputs`.
import * as z from 'zod';
import { type Code, type Project, projectOf } from './code.ts';
import { limits } from './limits.ts';

/** A hash of the software, and after a hyphen one of the inputs, if there are any. */
export const environmentIdSchema = z.string().regex(/^[0-9a-f]{12}(-[0-9a-f]{12})?$/);

const text = z.string().max(limits.pathLength);

export const environmentSchema = z.object({
  id: environmentIdSchema,
  /** Its version. Null where the agent has none, or the code is a TypeScript track. */
  python: text.nullable(),
  /** By normalised name, the version. */
  packages: z.record(text, text),
  /** By path as the study gives it, a hash of what is there. */
  inputs: z.record(text, text),
});

export type Environment = z.infer<typeof environmentSchema>;

export const inputsOf = (environmentId: string): string | undefined => environmentId.split('-')[1];

/** The interpreter that a command names by its full path, in place of the agent's own. */
export const namedInterpreter = (code: Code): string | undefined =>
  code.kind === 'command'
    ? code.words.find((word) => /^(\/|[a-z]:\\).*\bpython[\d.]*(\.exe)?$/i.test(word))
    : undefined;

/** Any command may start Python, through a shell script if not itself. */
export const usesPython = ({ kind }: Code): boolean => kind === 'command' || kind === 'python';

const pythonVariables = ({ env = {} }: Project): string[][] =>
  Object.entries(env).filter(([name]) => /^(PYTHON|PATH$)/.test(name));

/** Equal for codes that find the same environment on any one agent. Undefined where nothing on the agent is read. */
export function environmentKeyOf(code: Code): string | undefined {
  const project = projectOf(code);
  if (!project || (!usesPython(code) && !project.inputs)) return undefined;
  // A setup may install anything, and what it installs depends on the files.
  const software = project.setup ? project : [namedInterpreter(code), pythonVariables(project)];
  return JSON.stringify([usesPython(code) && software, project.inputs]);
}

/** One code for each environment that the study needs of an agent. */
export function codesToInspect(codes: readonly Code[]): Code[] {
  const byKey = new Map(codes.map((code) => [environmentKeyOf(code), code]));
  byKey.delete(undefined);
  return [...byKey.values()];
}

/** A build's tag, as in 2.7.0+cpu, is in a module's version and not always in its package's. */
const release = (version: string | null | undefined): string | undefined => version?.replace(/[+ ].*/, '');

/** For a result from before environments were recorded, which has only the versions of a few libraries. */
export const agreesWith = (runtime: Record<string, string>, { python, packages }: Environment): boolean =>
  Object.entries(runtime).every(([name, version]) => {
    const found = name === 'python' ? python : (packages[name] ?? packages[`${name}-cpu`]);
    return release(found) === release(version);
  });

export interface Difference {
  /** `python`, or a package. */
  name: string;
  /** Null where it is not installed. */
  before: string | null;
  after: string | null;
}

export function softwareDifferences(before: Environment, after: Environment): Difference[] {
  const [old, now] = [before, after].map(
    ({ python, packages }) => new Map(Object.entries({ ...packages, python })),
  );
  return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])]
    .sort()
    .map((name) => ({ name, before: old?.get(name) ?? null, after: now?.get(name) ?? null }))
    .filter((versions) => versions.before !== versions.after);
}

export const changedInputs = (before: Environment, after: Environment): string[] =>
  Object.keys(after.inputs).filter((path) => before.inputs[path] !== after.inputs[path]);
