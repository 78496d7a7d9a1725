---
# The system's Python first: Ansible's own search can settle on a pyenv shim that does not run.
ansible_interpreter_python_fallback:  # noqa: var-naming[no-role-prefix]
  - /usr/bin/python3.15
  - /usr/bin/python3.14
  - /usr/bin/python3.13
  - /usr/bin/python3.12
  - /usr/bin/python3.11
  - /usr/bin/python3.10
  - /usr/bin/python3.9
  - /usr/bin/python3.8
  - /usr/bin/python3
  - python3
