---
- name: Run the jobs
  rsalab_python:
    sources: "{{ rsalab_sources }}"
    call: rsalab_measure
    arguments:
      folder: "{{ rsalab_folder | default(omit) }}"
      stage: "{{ rsalab_stage }}"
      jobs: "{{ rsalab_jobs }}"
      boot: "{{ rsalab_boot }}"
      owner: "{{ rsalab_owner }}"
      turn_seconds: "{{ rsalab_turn_seconds }}"
