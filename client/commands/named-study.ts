// The study that a command names: by its file, or with --from by the id of an earlier one.
import { type LoadedStudy, loadStudy } from '../study-file/load.ts';

export interface NamingFlags {
  from?: string;
  url?: string;
  set?: string[];
  out?: string;
}

/** A stored study's archives can be read only until `work` ends. */
export async function usingNamedStudy<Answer>(
  argument: string | undefined,
  { from, url, set = [], out }: NamingFlags,
  work: (loaded: LoadedStudy) => Promise<Answer>,
): Promise<Answer> {
  if (from === undefined) return work(await loadStudy(argument ?? '', set, out));
  const [{ usingStudy }, { loadStored }] = await Promise.all([
    import('../pool/find-study.ts'),
    import('../study-file/stored-study.ts'),
  ]);
  return usingStudy(from, url, async ({ store }) => work(await loadStored(store, from, set)));
}
