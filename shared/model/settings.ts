// `key=value`, as --config picks configs by it.
import type { Config } from './config.ts';
import { argumentText } from './placeholders.ts';

/** A number matches however it is written: `lr=1e-3` picks 0.001. */
export const hasSetting = (config: Config, setting: string): boolean =>
  Object.entries(config).some(([key, literal]) => {
    const wanted = setting.slice(key.length + 1);
    return (
      setting.startsWith(`${key}=`) &&
      (argumentText(literal) === wanted || (wanted !== '' && Number(literal) === Number(wanted)))
    );
  });

export const LEARNING_RATE = /^(.*[._-])?(lr|learning[_-]?rate)$/i;
