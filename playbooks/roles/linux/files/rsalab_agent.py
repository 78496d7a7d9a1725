"""Stays for as long as its connection does, and measures what each line of its input asks.

The controller sends nothing while a job runs, and nothing is sent to it.
"""

import json
import sys

import rsalab_measure


def send(message):
    sys.stdout.write(f"\nrsalab {json.dumps(message)}\n")
    sys.stdout.flush()


def tell(state):
    send({"state": state})


def main():
    tell("ready")
    for line in iter(sys.stdin.readline, ""):
        send(rsalab_measure.main(**json.loads(line), tell=tell))
    sys.exit()
