"""Prints an inventory's hosts. A process of its own, because Ansible reads its settings once."""

import os
import sys

from rsalab.targets.ansible_plugins.enabling import enable_plugins


def main() -> None:
    os.environ["ANSIBLE_HOST_PATTERN_MISMATCH"] = "error"
    enable_plugins()
    from rsalab.targets.ansible_plugins.hosts import print_hosts

    print_hosts(sources=sys.argv[2:], limit=sys.argv[1])


if __name__ == "__main__":
    main()
