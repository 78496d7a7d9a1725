---
- name: Run the jobs
  ansible.windows.win_powershell:
    script: "{{ lookup('ansible.builtin.file', 'measure.ps1') }}"
    error_action: stop
    depth: 5
    parameters:
      Library: "{{ lookup('ansible.builtin.file', 'shared.ps1') }}"
      Source: "{{ lookup('ansible.builtin.file', 'Session.cs', 'Job.cs', wantlist=true) | join('\n') }}"
      Folder: "{{ rsalab_folder | default('') }}"
      Stage: "{{ rsalab_stage }}"
      Jobs: "{{ rsalab_jobs }}"
      Quiet: "{{ rsalab_quiet }}"
      Boot: "{{ rsalab_boot }}"
      Owner: "{{ rsalab_owner }}"
      TurnSeconds: "{{ rsalab_turn_seconds }}"
