"""A Windows logon task."""

from __future__ import annotations

import subprocess
from pathlib import Path, PureWindowsPath
from xml.sax.saxutils import escape

from habitus.daemon.services.base import LoginService, daemon_command, run_manager

_TASK = "habitus"
_TEMPLATE = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>10</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author"><Exec><Command>"{program}"</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


class LogonTask(LoginService):
    title = "Windows logon task"

    @property
    def file(self) -> Path:
        return self.paths.state / "logon-task.xml"

    def render(self) -> bytes:
        env = self.places.env
        user = "\\".join(filter(None, (env.get("USERDOMAIN"), env.get("USERNAME"))))
        # A task cannot set variables, and pythonw opens no console window.
        variables = [f"--env={name}={value}" for name, value in self.environment().items()]
        return _TEMPLATE.format(
            user=escape(user),
            program=escape(str(PureWindowsPath(self.python).with_name("pythonw.exe"))),
            arguments=escape(subprocess.list2cmdline([*daemon_command()[1:], *variables])),
        ).encode("utf-16")

    def install(self) -> None:
        super().install()
        run_manager("schtasks", "/Create", "/F", "/TN", _TASK, "/XML", str(self.file))

    def uninstall(self) -> None:
        run_manager("schtasks", "/Delete", "/F", "/TN", _TASK, check=False)
        super().uninstall()

    def start(self) -> None:
        run_manager("schtasks", "/Run", "/TN", _TASK)

    def stop(self) -> None:
        run_manager("schtasks", "/End", "/TN", _TASK, check=False)
