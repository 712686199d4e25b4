- id: workbench-check
  name: check tuning files
  description: Fails on what an AMD GPU library would ignore or misread in a tuning file.
  entry: workbench check --skip-others
  language: python
  files: \.(json|ya?ml|csv|dat|txt)(\.(bz2|gz))?$
  require_serial: true
