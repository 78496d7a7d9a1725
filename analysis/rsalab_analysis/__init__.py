"""From stored runs to figures and verdicts. Starts no process, and draws nothing."""
