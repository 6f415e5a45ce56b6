"""The status that the sidebar shows. It is kept outside the scene, so that undo leaves it alone."""

from dataclasses import dataclass


@dataclass
class Status:
    running: bool = False
    stage: str = ""
    # The share of the run that is done.
    done: float = 0
    message: str = ""
    failed: bool = False
    # Why something was left out of a run that otherwise succeeded.
    warning: str = ""
    # Which panel shows all this.
    panel: str = "world"
    # What the viewport asks the user to click, while a layer is being placed.
    prompt: str = ""

    def say(self, message: str, failed: bool = False, panel: str = "world") -> None:
        self.message, self.failed, self.panel, self.warning = message, failed, panel, ""


STATUS = Status()
