"""Encrypted sync between one person's machines. docs/devices.md gives the format and the threat model."""
