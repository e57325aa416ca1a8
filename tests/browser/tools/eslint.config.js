import js from '@eslint/js';
import globals from 'globals';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment', 'srcdoc'];

export default [
  { ignores: ['build/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-eval': 'error', 'no-new-func': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: ['web/**'], languageOptions: { globals: globals.node } },
  // Tests also hold functions that run in the page.
  { files: ['web/**/*.js', 'tests/browser/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['web/**/*.js'],
    rules: {
      'no-restricted-properties': ['error', ...MARKUP_SINKS.map(property => ({ property, message: 'Use h(), so that text stays text.' }))],
    },
  },
];
