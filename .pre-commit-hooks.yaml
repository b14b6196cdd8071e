- id: nbproof
  name: nbproof analyze
  description: Stop a commit of a notebook that cannot run from top to bottom
  language: python
  entry: nbproof analyze
  args: [--strict]
  files: (?i)\.ipynb$
  require_serial: true
