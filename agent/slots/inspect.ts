// Joins an agent's look at its environments to the projects that it has set up.
import { dirname } from 'node:path';
import { type Code, projectOf } from '#shared/model/code';
import { isInterpreter, namedProgram, pythonSettings, usesPython } from '#shared/model/environment';
import { isEnvironment } from '#shared/node/environments';
import { hashData } from '#shared/node/hash';
import type { Finding } from '#shared/wire/protocol';
import type { Environments, EnvironmentsOptions } from '../io/environments/environments.ts';
import type { Projects } from '../io/files/projects.ts';
import type { Machine } from '../io/machine/machine.ts';
import { interpreterIn } from '../io/machine/python.ts';

/** A program such as /opt/env/bin/torchrun starts the Python of its own environment. */
function interpreterOf(program: string | undefined): string | undefined {
  if (program === undefined || isInterpreter(program)) return program;
  const folder = dirname(dirname(program));
  return isEnvironment(folder) ? interpreterIn(folder) : undefined;
}

export function pythonOf(
  code: Code,
  machine: Machine,
  projects: Projects,
): ReturnType<EnvironmentsOptions['pythonOf']> {
  const project = projectOf(code);
  // An agent that runs no member's code starts no program that a member has named, either.
  if (!project || !usesPython(code) || machine.builtinOnly) return null;
  if (!projects.isReady(project)) return undefined;
  return projects.pythonLaunch(project, interpreterOf(namedProgram(code)), pythonSettings(code));
}

/** The answer to a coordinator's `inspect`. */
export async function inspectAll(
  codes: readonly Code[],
  environments: Environments,
  projects: Projects,
): Promise<Finding[]> {
  const findings = await Promise.all(codes.map((code) => environments.inspect(code)));
  const setUp = findings.flatMap((finding, index) => {
    const project = projectOf(codes[index] as Code);
    return project?.setup && 'environment' in finding ? [{ project, id: finding.environment.id }] : [];
  });
  for (const [index, one] of setUp.entries())
    for (const other of setUp.slice(index + 1))
      if (one.id !== other.id)
        projects.renewOlder([one.project, other.project], hashData([one.id, other.id].sort()));
  // This question or another may have had a project renewed meanwhile.
  return setUp.every(({ project }) => projects.isReady(project))
    ? findings
    : inspectAll(codes, environments, projects);
}
