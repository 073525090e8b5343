// What a run finds on its agent: the interpreter, its packages' versions, and the state of the study's `inputs`.
import * as z from 'zod';
import { type Code, projectOf } from './code.ts';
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
  /** By module, a hash of its source, for each editable install that the snapshot has no copy of. */
  editable: z.record(text, text).optional(),
  /** By path as the study gives it, a hash of what is there. */
  inputs: z.record(text, text),
});

export type Environment = z.infer<typeof environmentSchema>;

export const inputsOf = (environmentId: string): string | undefined => environmentId.split('-')[1];

const isAssignment = (word: string): boolean => /^[a-z_]\w*=/i.test(word);

/** As in a shell, the NAME=value words that come before the program. */
export const leadingAssignments = (words: readonly string[]): string[] =>
  words.slice(
    0,
    Math.max(
      0,
      words.findIndex((word) => !isAssignment(word)),
    ),
  );

/** An interpreter, or else the command's program, if it is named by its full path. It may be another environment's. */
export function namedProgram(code: Code): string | undefined {
  const words = code.kind === 'command' ? code.words.slice(leadingAssignments(code.words).length) : [];
  const isFull = (word: string): boolean => /^(\/|[a-z]:\\)/i.test(word);
  return words.find((word) => isFull(word) && isInterpreter(word)) ?? words.slice(0, 1).find(isFull);
}

export const isInterpreter = (path: string): boolean => /[/\\]python[\d.]*(\.exe)?$/i.test(path);

/** The NAME=value words that change where Python finds its packages, from `env` and then from the command. */
export const pythonSettings = (code: Code): string[] =>
  [
    ...Object.entries(projectOf(code)?.env ?? {}).map(([name, value]) => `${name}=${value}`),
    ...leadingAssignments(code.kind === 'command' ? code.words : []),
  ].filter((word) => /^(PYTHON\w*|PATH)=/.test(word));

/** The tool with which a command enters an environment of its own, whose packages nobody outside can list. */
export const enteredBy = (code: Code): string | undefined =>
  /\b((conda|mamba|micromamba|poetry|pixi|uv|docker|podman) run|(apptainer|singularity) (exec|run)|activate)\b/.exec(
    code.kind === 'command' ? code.words.filter((word) => !word.startsWith('-')).join(' ') : '',
  )?.[0];

/** Any command may start Python, through a shell script if not itself. */
export const usesPython = ({ kind }: Code): boolean => kind === 'command' || kind === 'python';

/** Equal for codes that find the same environment on any one agent. Undefined where nothing on the agent is read. */
export function environmentKeyOf(code: Code): string | undefined {
  const project = projectOf(code);
  if (!project || (!usesPython(code) && !project.inputs)) return undefined;
  // A setup may install anything, and what it installs depends on the files.
  const modules = project.modules && Object.keys(project.modules);
  const software = [project.setup && project, namedProgram(code), pythonSettings(code), modules];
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
    ({ python, packages, editable = {} }) =>
      new Map(
        Object.entries({
          ...packages,
          ...Object.fromEntries(Object.entries(editable).map(([name, hash]) => [`${name}'s source`, hash])),
          python,
        }),
      ),
  );
  return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])]
    .sort()
    .map((name) => ({ name, before: old?.get(name) ?? null, after: now?.get(name) ?? null }))
    .filter((versions) => versions.before !== versions.after);
}

export const changedInputs = (before: Environment, after: Environment): string[] =>
  Object.keys(after.inputs).filter((path) => before.inputs[path] !== after.inputs[path]);
