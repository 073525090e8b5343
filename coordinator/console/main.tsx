import { render } from 'preact';
import { App } from './app.tsx';
import { applyTheme } from './io/theme.ts';

applyTheme();
render(<App />, document.getElementById('app') ?? document.body);
