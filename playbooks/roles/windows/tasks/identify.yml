---
- name: Read the system's facts
  ansible.windows.win_powershell:
    script: "{{ lookup('ansible.builtin.file', 'identify.ps1') }}"
    error_action: stop
    depth: 5
    parameters:
      Library: "{{ lookup('ansible.builtin.file', 'shared.ps1') }}"
