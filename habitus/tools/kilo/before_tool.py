"""The before-tool calls that our Kilo plug-in makes."""

from habitus.targets.before_tool import PluginProtocol

PROTOCOL = PluginProtocol()
