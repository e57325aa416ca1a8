# A prompt can be longer than a command line.
- id: headless-runner
  config:
    task: !!js process.getBuiltinModule('node:fs').readFileSync(0, 'utf8')
# Saves the request that would make up a title.
- id: session-title-llm
  disabled: true
- insert:
    - id: aibox-events
      name: /aibox/services/dsh/events.mjs
