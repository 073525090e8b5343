// Drafts `code`: the script's language, and whatever that code mentions. No file is left out for its name.
import { posix } from 'node:path';
import { extensionOf, INTERPRETERS, isTrack } from './languages.ts';

export interface NeededFiles {
  patterns: string[];
  /** What the patterns leave out, a folder standing for all that is in it. */
  others: string[];
  /** Those of the ignored paths that it mentions, by name or only by a folder or a glob. */
  ignored: { path: string; isNamed: boolean }[];
}

/** The tools read these, though no code names them. */
const MANIFESTS = [
  'pyproject.toml',
  'setup.cfg',
  'requirements.txt',
  'package.json',
  'tsconfig.json',
  'Project.toml',
  'Manifest.toml',
];

/** What a logger or Hydra leaves in the folder of a run. */
const RUN_MARK = /(?<=.\/)(\.hydra\/.*|[^/]*\.tfevents\.[^/]*|(?<=\/version_\d+\/)metrics\.csv)$/;

const isSource = (path: string): boolean => isTrack(path) || extensionOf(path) in INTERPRETERS;
const topOf = (path: string): string => path.replace(/\/.*/s, '');
const literal = (path: string): string => path.replace(/^!/, './!');

/** By its name, by a quoted stem (as Hydra names a config), by a glob for its kind, or by one of its folders. */
function isMentioned(path: string, text: string, words: ReadonlySet<string>): boolean {
  const { base, name, ext, dir } = posix.parse(path);
  if (words.has(base) || (/[^\w.-]/.test(base) && text.includes(base))) return true;
  if (ext && words.has(ext)) return true;
  return [name, ...dir.split('/')].some((part) => part && (words.has(`"${part}`) || words.has(`${part}/`)));
}

/** Each word; and again with a leading quote if it is the whole or the end of a string, or with the slash that follows it. */
function wordsOf(text: string): string[] {
  return [...text.matchAll(/[\p{L}\p{N}_.-]+/gu)].flatMap(({ 0: word, index }) => {
    const [before = '', after = ''] = [text[index - 1], text[index + word.length]];
    if (after === '/') return [word, `${word}/`];
    return /["'`/]/.test(before) || /[=:] ?$/.test(text.slice(Math.max(0, index - 2), index))
      ? [word, `"${word}`]
      : [word];
  });
}

/** The code mentions the folders of its earlier runs only because it writes there. */
function outsideRuns(files: readonly string[]): string[] {
  const runs = [...new Set(files.flatMap((path) => (RUN_MARK.test(path) ? path.replace(RUN_MARK, '') : [])))];
  return files.filter((path) => !runs.some((run) => path.startsWith(run)));
}

/** `files` is all that could be shipped. `read` gives a file's text, or nothing for a large or binary one. */
export function neededFiles(
  script: string,
  files: readonly string[],
  read: (path: string) => string,
  ignored: readonly string[] = [],
): NeededFiles {
  const patterns = new Set<string>();
  const needed = new Set<string>();
  const words = new Set<string>();
  const candidates = outsideRuns(files);
  let found = [script, ...files.filter((path) => MANIFESTS.includes(path))];
  while (found.length > 0) {
    const added: string[] = [];
    for (const path of found) {
      if (needed.has(path)) continue;
      const extension = posix.extname(path);
      const alike = (other: string): boolean =>
        isSource(path) ? other.endsWith(extension) : topOf(other) === topOf(path);
      patterns.add(isSource(path) ? `**/*${extension}` : literal(topOf(path)));
      for (const other of [path, ...files.filter(alike)]) {
        if (!needed.has(other)) added.push(other);
        needed.add(other);
      }
    }
    // Prose mentions everything.
    const text = added
      .filter((path) => !/\.(md|rst)$/i.test(path))
      .map(read)
      .join('\n');
    for (const word of wordsOf(text)) words.add(word);
    found = candidates.filter((path) => !needed.has(path) && isMentioned(path, text, words));
  }
  const tops = new Set([...needed].map(topOf));
  const others = files
    .filter((path) => !needed.has(path))
    .map((path) => (tops.has(topOf(path)) ? path : topOf(path)));
  return {
    patterns: [...patterns],
    others: [...new Set(others)],
    ignored: ignored
      .filter((path) => isMentioned(path, '', words))
      .map((path) => ({ path, isNamed: words.has(posix.basename(path)) })),
  };
}
