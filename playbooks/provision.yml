---
- name: Open a connection that stays, push the programs and keys, and quiet the host if asked
  hosts: all
  gather_facts: false
  vars:
    ansible_become: false
    rsalab_connection: >-
      {{ ansible_connection | default(lookup('ansible.builtin.config', 'DEFAULT_TRANSPORT'))
         | split('.') | last }}
    rsalab_hand_over: "{{ playbook_dir }}/hand-over"
  tasks:
    - name: Note what the connection needs of the inventory
      ansible.builtin.set_fact:
        rsalab_note:
          ssh: >-
            {{ lookup('ansible.builtin.config', 'ssh_executable', plugin_type='connection',
                      plugin_name='ssh') if rsalab_connection == 'ssh' else none }}
          python: "{{ ansible_python_interpreter | default(none) }}"
          folder: "{{ rsalab_folder | default(none) }}"

    # Nothing reaches the host from this task. If it fails, jobs go in batches.
    - name: Hand the connection over to rsalab
      ansible.builtin.raw: >-
        {{ rsalab_hand_over | quote if rsalab_connection == 'local' else '' }}
        {{ rsalab_note | to_json | b64encode }}
      vars:
        ansible_ssh_executable: "{{ rsalab_hand_over }}"
        ansible_ssh_password_mechanism: ssh_askpass
      when: rsalab_connection in ['ssh', 'local']
      register: rsalab_handed_over
      changed_when: false
      ignore_errors: true

    - name: Hand over to the role of the host's system
      ansible.builtin.include_role:
        name: "{{ rsalab_role }}"
        tasks_from: provision
