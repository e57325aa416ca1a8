# dsh has no option that names a model.
- id: agent-default-model
  config:
    provider: deepseek-official
    model: !!js process.env.AIBOX_DSH_MODEL
