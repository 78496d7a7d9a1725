---
- name: Read the system's facts
  rsalab_python:
    sources: "{{ rsalab_sources }}"
    call: rsalab_identify
