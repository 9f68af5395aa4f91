"""Copilot Chat in VS Code."""
