"""The before-tool calls that our Pi plug-in makes."""

from habitus.targets.before_tool import PluginProtocol

PROTOCOL = PluginProtocol()
