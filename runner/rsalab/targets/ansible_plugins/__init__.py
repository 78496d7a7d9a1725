"""What runs inside Ansible's own processes. It imports little of rsalab, to start quickly."""
