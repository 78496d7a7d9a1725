---
- name: Check the copy of the programs and keys
  rsalab_python:
    sources: "{{ rsalab_sources }}"
    call: rsalab_stage
    arguments: &stage
      folder: "{{ rsalab_folder | default(omit) }}"
      stage: "{{ rsalab_stage }}"
      files: "{{ rsalab_files }}"
      owner: "{{ rsalab_owner }}"
      turn_seconds: "{{ rsalab_turn_seconds }}"
  register: linux_copy

# The archive travels inside the task: `copy` would cost two more modules, and need SFTP.
- name: Push the programs and keys
  rsalab_python:
    sources: "{{ rsalab_sources }}"
    call: rsalab_stage
    arguments:
      <<: *stage
      archive: "{{ lookup('ansible.builtin.file', rsalab_archive) }}"
  when: not linux_copy.intact

- name: Survey the system, quiet it if asked, and wait until it is idle
  rsalab_python:
    sources: "{{ rsalab_sources }}"
    call: rsalab_quiet
    arguments:
      quiet: "{{ rsalab_quiet }}"
      settle_seconds: "{{ rsalab_settle_seconds }}"
  vars:
    ansible_become: "{{ rsalab_quiet and not linux_copy.root }}"
